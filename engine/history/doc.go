// Package history searches the commits of a branch: what it held at a moment, what an object was there, and which
// commits changed an object.
//
// It tracks objects, and not files. Package objects reads each commit's folder, scope says which objects are
// wanted, and compare pairs them with those of the parent commit.
//
// A time is that of a change, and not of its push (clock.go). After an outage, the changes up to a time may be in
// commits that later ones precede (moment.go). The state at that time is then put together from them (replay.go).
//
// An index reads a branch a few commits at a time (steps.go, after.go), for many folders at once (reader.go). It stores
// no content, and reads a change again when that is needed (reread.go).
//
// A restore also asks which cluster a folder came from (sources.go), which objects it ever had (ever.go), and who
// wrote a text that looks like a variable (literal.go).
package history

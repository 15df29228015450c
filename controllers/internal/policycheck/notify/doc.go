// Package notify tells the sinks of a PolicyCheck of each finding: once when it appears, and once when it clears.
//
// A ledger has every finding that is open, or that some sink takes to be (ledger.go). What a sink has yet to hear is
// the difference between the two, so there is no queue, and a finding that comes and goes during an outage is not sent.
// What the sinks know is kept in ConfigMaps in the hub's namespace (pages.go, store.go). A sink gets no further message
// until its last one is stored there, so a crash repeats at most one.
package notify

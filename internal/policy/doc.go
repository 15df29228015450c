// Package policy judges the objects of a folder by a platform team's rules. It does no I/O, and decrypts nothing.
//
// [New] builds the checks that some [Options] ask for. Each [Check] judges one [Object] at a time, and reads other
// objects only through a [Folder]. So a caller that records those reads knows which verdicts a change can alter.
//
// # Adding a check
//
// Implement Check in a file of its own, give it a field in Options, build it in New, and list it in CheckNames. Then
// add an entry to conformanceCases in conformance_test.go, and describe its rules in docs/policy-checks.md.
package policy

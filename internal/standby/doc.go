// Package standby keeps one cluster equal to a folder that changes, with restore's planner.
//
// A Timeline says which commit is due, and a Reader gives a Snapshot of the folder there. Sync applies a snapshot, and
// Rehearse checks one. The Inventory remembers what was applied, since only that may be pruned.
//
// A snapshot holds the documents as Git has them. They are decrypted for one call, so no plaintext is kept between
// calls. Which clusters are synced, and when, is up to the caller.
package standby

// Package commit turns changes into commits, with one writer for each branch.
//
// # From a change to a commit
//
// A change joins its author's window (window.go). A closed window, or a snapshot, is a batch in the branch's queue
// (queue.go), and stays there until the remote has acknowledged it. The writer plans the whole queue as commits on top
// of the remote's head (plan.go), and pushes them (sync.go). If anything goes wrong, it fetches (fetch.go) and plans
// again. Start-up, a lost race, a lost reply and an outage all take that one path.
//
// A target keeps a record of each object that the remote has (record.go). The records are how a person's edit in Git
// outlives a snapshot, and how a delete is repeated on a rewritten branch. Planning does not change them. They change
// when the remote acknowledges a plan (acknowledge.go), and when others commit.
//
// A target that mirrors Helm releases holds the changes that Helm may have made (helm_clues.go, helm_intake.go), and
// finds the operation that each is part of (helm_decision.go). Shortly after an operation has ended (helm_timing.go),
// its changes become one batch (helm_commit.go). Those that none claims go on to the windows.
//
// The decisions are pure functions, in the files whose names end in _decision.go.
//
// # Concurrency
//
// The writer's goroutine is the one that calls [Writer.Run]. It alone plans, and moves the head. Any goroutine may call
// the other exported methods. One lock, Writer.mu, serves a writer and all its targets, and the fields of [Writer] and
// [Target] are grouped by how they use it. It is never held while planning or across the network. The comment of
// package engine has its place in the lock order.
//
// The methods of syncer, plan and step run on the writer's goroutine, and those of queue, window and request run with
// the lock held.
package commit

// Package commit turns changes into commits, with one writer for each branch.
//
// A change joins its author's window. A closed window, or a snapshot, is a batch
// in the branch's queue, and stays there until the remote has acknowledged it.
// The writer plans the whole queue on top of the remote's head, and pushes. If
// anything goes wrong, it reads the remote and plans again: start-up, a lost
// race, a lost reply and an outage all take that one path.
//
// Writer.mu guards all that intake and status share with the writer's goroutine,
// and is never held while planning or across the network.
package commit

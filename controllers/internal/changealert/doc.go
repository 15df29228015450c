// Package changealert reconciles ChangeAlerts. It reads the new commits of the selected targets' branches, and sends
// their changes to each sink. With replicas, only the leader does.
//
// A reconcile takes these steps:
//
//  1. Select the targets, and group them by branch (targets.go).
//  2. Have each branch read from where the sinks are (follow.go, read.go), and keep what passes (filter.go).
//  3. Send each sink its backlog when that is due (deliver.go, sink_state.go).
//  4. Store in the status how far each sink has been told (position.go, report.go).
//
// Only that position outlasts the process, and the backlog is read again from it. A sink gets no further message until
// the position after its last one is stored, so a restart repeats at most one.
package changealert

// Package policycheck reconciles PolicyChecks. It judges the folders of the selected targets as commits reach Git, and
// so is never in the way of a mirror. With replicas, only the leader does.
//
// A reconcile does nothing slow. It takes these steps:
//
//  1. Select the targets (selection.go), and have the checks compiled (checks.go).
//  2. Keep a worker running for each target (state.go).
//  3. Give the workers' last outcomes to the sinks (package notify), and sum them up in the status (report.go).
//
// A worker is a goroutine (worker.go). It judges what each commit changes (judge.go), asks the cluster about what Git
// lacks (package source), looks for the commits that brought findings in, and writes the target's Report (publish.go).
// All workers of the hub take turns on two cores (turns.go), and checks that are stuck are stopped (turns_check.go).
//
// Only the Reports and what the sinks know outlast the process. After a restart, every folder is judged again.
package policycheck

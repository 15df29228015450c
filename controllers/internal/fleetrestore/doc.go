// Package fleetrestore reconciles FleetRestores. It works only on the leader.
//
// The reconciler has one worker, and never waits for a cluster or a Git host. Background jobs read each branch,
// connect to each cluster, and run package standby on it. Each reconcile collects their results and starts the next.
//
//	pass*.go     the steps of one reconcile
//	source.go    which snapshot of each folder is due
//	mirrors.go   whether a cluster is mirrored into its folder
//	rivals.go    which FleetRestore gets an object that several have
//	cluster.go   when a cluster needs a run
//	rollout.go   which clusters may change now
//	connect.go   how a cluster is reached
//	run.go       one run on one cluster
//	records.go   what outlives a restart
//	standing.go  what the status says of a cluster
package fleetrestore

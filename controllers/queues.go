package controllers

import "github.com/backflow-hub/backflow/controllers/internal/shared/queue"

// queues has a queue for each controller. They exist before the reconcilers do, so that the engine, the provider
// and the reconcilers can enqueue objects without depending on one another.
type queues struct {
	clusterProviders   queue.Queue
	tokens             queue.Queue
	gitProviders       queue.Queue
	gitRestrictions    queue.Queue
	gitTargets         queue.Queue
	watchRules         queue.Queue
	clusterWatchRules  queue.Queue
	commitRequests     queue.Queue
	changeAlerts       queue.Queue
	clusterGroups      queue.Queue
	clusterImports     queue.Queue
	fleetMirrors       queue.Queue
	fleetRestores      queue.Queue
	driftChecks        queue.Queue
	policyChecks       queue.Queue
	registrationTokens queue.Queue
}

// ofClusters returns the queues that take the name of a ClusterProvider.
func (q *queues) ofClusters() []*queue.Queue {
	return []*queue.Queue{&q.clusterProviders, &q.tokens}
}

// ofTargetDependents returns the queues of the kinds that refer to a GitTarget.
func (q *queues) ofTargetDependents() []*queue.Queue {
	return []*queue.Queue{&q.watchRules, &q.clusterWatchRules, &q.commitRequests, &q.driftChecks}
}

// ofRestricted returns the queues of the kinds that GitRestrictions are checked against.
func (q *queues) ofRestricted() []*queue.Queue {
	return []*queue.Queue{&q.gitProviders, &q.gitTargets, &q.driftChecks}
}

// ofLeader returns the queues of the kinds that leave some or all of their objects to the leader.
func (q *queues) ofLeader() []*queue.Queue {
	return append(q.ofTargetDependents(),
		&q.gitProviders, &q.gitTargets, &q.clusterGroups, &q.clusterImports, &q.fleetMirrors, &q.registrationTokens,
		&q.changeAlerts, &q.fleetRestores, &q.policyChecks, &q.gitRestrictions)
}

// Package restore makes a cluster match a folder in Git.
//
// It starts from a live.Comparison. NewPlan turns each difference into a step and writes nothing. Plan.Apply takes
// the steps, Plan.Verify compares again, and Plan.Wait waits until the objects are ready. Check says what would fail,
// and writes nothing. Each decision is a function of plain values, in the file of its subject.
//
// What is done:
//
//	plan.go           which action a difference gets
//	variables.go      which steps wait for the value of a Flux variable
//	guard.go          which steps are refused, or become a replacement
//	dataloss.go       which deletes would lose data
//	prune.go          which extra objects may be deleted
//	applied.go        how a caller prunes what it has applied itself
//	prerequisites.go  which Namespaces and CRDs are added
//	volumes*.go       to which volume a claim returns
//	helm*.go          which revision a Helm release gets, and how its Secrets are written
//	order.go          in which stage a step is taken
//	webhooks*.go      when a webhook is written, and how custom resources wait for it
//	verify.go         what still differs afterwards
//	readiness.go      when an object is ready
//	check*.go         what would fail
//
// How it is written:
//
//	request.go        the body of an update or a replacement
//	merge.go          how a change is made in the object as it is by then
//	applier.go        which tool applies an object
//	handover.go       which field manager gets the fields that were written
//	lastapplied.go    what kubectl's last-applied annotation says afterwards
//	quotas.go         when a ResourceQuota is in force
//	reason.go         how the reason reaches the mirror's commit
//	errors.go         what an answer of the API server means
//
// What counts as a difference is decided in package compare, and what counts as extra in package scope.
package restore

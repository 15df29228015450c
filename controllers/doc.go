// Package controllers builds the hub: a manager with the engine, and a reconciler for each kind.
//
// The reconcilers authorize, turn specs into plain values for the engine, and turn the engine's state into
// conditions. None of them touches a mirrored object, except that a FleetRestore writes to its standbys. Apart from
// the renewal of tokens, none waits for a source cluster or a Git remote.
//
// Each kind has a package under internal, and what several of them use is under internal/shared. To add a kind:
//
//  1. Put its types under apis, and register them in that package's AddToScheme.
//  2. Give it a package under internal, with a Reconciler, that type's SetupWithManager, and its RBAC markers.
//     Package clustergroup is the smallest example.
//  3. Add its reconciler to reconcilers.go, and its queue to queues.go. Put the queue in one of the lists there too,
//     or a replica that takes over will not reconcile the kind's objects.
//  4. Add it to the chart's templates/user-roles.yaml, and to Named in e2e/fleet.
//  5. Give it a page in docs/kinds, and run make generate.
package controllers

// Package join gives the hub read access to a source cluster, and takes it away again.
//
// A joined cluster has a ServiceAccount on the source that may list, watch and renew its own token. The hub has a
// Secret with that account's kubeconfig, and a ClusterProvider that uses the Secret.
//
// If it allows restores, it has a second ServiceAccount that may write, and a second Secret. See restore.go.
//
// Both directions start with [ReadMembership]. To join, [NewPlan] reads both clusters and decides on every object,
// so that whatever it refuses is refused before the first write. The [Plan] is then printed or applied. To leave,
// call [Leave].
//
// The decisions are pure functions, each in a file of its own: what the account may read (account.go), how the hub
// reaches the source (endpoint.go), the ClusterProvider (provider.go, namespaces.go), and which changes of access
// need a warning (review.go). authors.go registers the hub's author webhook, and own_cluster.go does only that, for a
// ClusterProvider with no kubeconfig.
package join

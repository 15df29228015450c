// Package engine mirrors clusters into Git. It joins the packages below it in the order that an object travels:
// catalog, watch, manifest, author, commit, folder and remote. It takes and returns plain values, and knows no
// custom resource.
//
// An Engine has a watch.Source for each cluster, a commit.Writer for each Git branch, and a Mirror for each target.
// A Mirror is three stages in a row: a watch.Subscription to its cluster, an author.Queue, and a commit.Target on its
// branch. Mirrors that make pull requests have a writer of their own, which pushes nothing and hands their changes to a
// proposal.Keeper.
//
// # Lock order
//
// A goroutine that holds one of these locks may take only those further down. It may skip any.
//
//	Lock                       One for each   Guards
//	Engine.mu                  engine         the clusters, branches and mirrors, and their reference counts
//	Mirror.mu                  mirror         the spec
//	checkpointer.Saver.mu      cluster        the latest and the stored checkpoints
//	checkpointer.Tracker.mu    mirror         the triggers and the candidate checkpoint
//	watch.Source.mu            cluster        the caches, the streams and the subscriptions
//	author.Queue.mu            mirror         the changes that wait for their authors
//	author.Resolver.mu         engine         the facts from audit events
//	facts.Store.mu             engine         the facts from admission requests
//	commit.Writer.mu           branch         the queue of batches, and the branch's targets
//	proposal.Keeper.mu         branch         the changes that wait for a pull request, and the targets' status
//
// No goroutine holds two locks of one kind, and none of them is held across the network. Every other mutex, such as
// those of catalog.Pool and commit.PushTurns, comes after these: none of these is taken under it.
//
// A callback runs under the locks of its caller. It must not block, and may take only locks further down:
//
//	Callback                                               Runs under
//	Options.MirrorChanged                                  any lock, so it may take none of these
//	Options.ClusterChanged                                 watch.Source.mu
//	watch.Sink, watch.NamespacePolicy, Subscribe's notify  watch.Source.mu
//	watch.Spec.PerVersion, watch.Limit                     watch.Source.mu
//	the predicates given to Resnapshot and ListLive        watch.Source.mu
//	author.Sink, the function given to Queue.After         author.Queue.mu
//	author.Options.Heard                                   author.Resolver.mu
//	commit.TargetOptions.Notify and RequestCheckpoint      commit.Writer.mu
//	commit.TargetOptions.HastenCheckpoint                  commit.Writer.mu
//	commit.Request.Notify, commit.Meter.Delivered          commit.Writer.mu
//	commit.Proposer                                        commit.Writer.mu
//	proposal.Options.Notify                                proposal.Keeper.mu
//
// The writer makes its other calls with no lock held, so they may take any: commit.TargetOptions.Resnapshot,
// Listing and AfterIntake, commit.Options.Fence, and the function given to Target.Save.
package engine

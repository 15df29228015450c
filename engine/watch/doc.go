// Package watch caches the clean objects of a cluster, and tells each subscriber how those that it selects change.
//
// A Source is one cluster. It has an informer for each type that some Subscription selects. An informer has a cache
// for each namespace, and the streams that fill them: one for the whole cluster, or one for each namespace if few are
// wanted or the credential allows no more. Each cache knows its own resourceVersion, so streams can be replaced
// without a relist and without a gap. While one namespace is listed, the events of the others go on (stream_hold.go).
//
// A stream is a paged list and then a watch, which every API server supports. It does the job of client-go's
// Reflector. That is not used because it cannot start from a stored resourceVersion, holds a whole list before its
// objects can be cleaned, and hides most errors.
//
// Helm releases are derived. Their informer's streams read Helm's Secrets, and its caches hold one HelmRelease for each
// release. A sink gets that as two types, the record and the release, or as the release without its values. The files
// named release*.go have all of that.
//
// A subscription may have a Limit. Its objects are then counted, also during a list, and it ends as soon as there are
// too many (limit*.go).
//
// One mutex, Source.mu, guards a source with its informers and subscriptions. Unexported methods expect the caller
// to hold it, unless they say that they take it. Those that use the network take it for each step. The
// documentation of package engine has the order of all locks.
package watch

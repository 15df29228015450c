// Package watch keeps the clean state of a cluster, and tells each subscriber
// how its part changes.
//
// There is one cache per type, split by namespace. It is fed by one stream for
// the cluster or, where few namespaces are wanted or no more is allowed, by one
// for each. Every namespace knows its own resourceVersion, so streams can be
// replaced without a new list and without a gap.
//
// Streams are paged lists followed by watches, which every server supports.
// Where lists have no resourceVersion, the watch is opened before the list.
// client-go's Reflector is not used: it cannot start from a stored version, holds
// a whole list before cleaning it, and hides most errors.
package watch

// Package author finds out who made each change, from the API server's audit events and admission requests.
//
// These say only who made a change; the watch alone says what changed. A change waits in its mirror's Queue until a
// fact proves its author, or none can come any more. That takes at most the grace period; decide.go has the rules.
//
// The Webhook reduces each audit event to facts: which user wrote which object, and when. The Resolver keeps them by
// route, which is the name under which an API server sends its events, and match.go finds a change among them.
//
// The facts of admission requests are made and kept by internal/facts, and admission.go finds a change among those.
//
// No request writes the documents of a Helm release. They take the author of the change to Helm's Secret.
//
// A wrong author is worse than none. So a change that could be more than one user's stays unresolved.
//
// The documentation of package engine has the order of the locks.
package author

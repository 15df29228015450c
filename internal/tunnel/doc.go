// Package tunnel lets the hub send HTTP requests to an agent that it has no route to.
//
// The agent dials the hub over HTTPS, and upgrades to a WebSocket. An ingress may end TLS on the way, so there are
// no client certificates: the hub sends a challenge, and the agent signs it with its key. The WebSocket then carries
// yamux streams. Only the hub opens them, and each is one HTTP/1.1 connection.
//
// Client is the agent's end, and Hub is the hub's. A replica that does not own the agent's cluster relays the
// connection to the one that does.
//
// The requests of a restore have a path of their own, so that the agent can tell them from those that mirror. The
// leader sends them to the replica that has the tunnel, and proves itself with the certificate in its Lease. It reads
// a cluster for a PolicyCheck in the same way.
package tunnel

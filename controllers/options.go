package controllers

import (
	"crypto/tls"
	"time"

	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/seal/kms"
	"github.com/backflow-hub/backflow/internal/hostlogin/azuredevops"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/lease"
)

// Options configure the hub.
type Options struct {
	// Namespace is the hub's own. It holds kubeconfigs and checkpoints.
	Namespace string

	// QPS and Burst limit the requests to a remote source whose ClusterProvider sets no limits.
	QPS   float32
	Burst int
	// Kubeconfig says which unsafe kubeconfigs are allowed.
	Kubeconfig providers.Policy
	// AllowRestore lets FleetRestores write to the clusters that allow it too.
	AllowRestore bool

	// RequireGitRestriction refuses the GitProviders and GitTargets of a namespace that no GitRestriction applies to.
	RequireGitRestriction bool
	// KnownHostsConfigMap, in Namespace, has the SSH host keys for GitProviders that have none. It may be empty.
	KnownHostsConfigMap string
	// AllowMissingKnownHosts trusts any SSH host when no host keys are given anywhere.
	AllowMissingKnownHosts bool
	// AzureDevOpsURLs are the repositories that the GitProviders of each namespace may reach as the hub.
	AzureDevOpsURLs azuredevops.Allowlist
	// Commit configures the writers. NewManager sets its Meter, its Fence and its Pushed.
	Commit commit.Options
	// DefaultCommitter is for GitProviders that name none. The zero value keeps the built-in one.
	DefaultCommitter git.Person

	// Sensitive are the types, besides the well-known ones, that are encrypted or not written.
	Sensitive catalog.Names
	// KMSAllowedKeys are the KMS keys that the GitTargets of each namespace may encrypt to.
	KMSAllowedKeys kms.Allowlist
	// SinkHosts are the hosts that the sinks of DriftChecks, ChangeAlerts and PolicyChecks may reach.
	SinkHosts sink.Hosts

	// CacheDir holds the copies of branches and the index. If it is empty, a temporary folder does.
	CacheDir string
	// UIURL is where people reach the page, with no slash at its end. It may be empty.
	UIURL string
	// UI is nil if the hub serves no page.
	UI *UI

	// Attribution is nil if the committer is the author of every commit.
	Attribution *Attribution
	// Agents is nil if the hub listens for none.
	Agents *Agents
	// AuthorWebhook is nil if the hub serves none. It needs Attribution, and Valkey if there are replicas.
	AuthorWebhook *AuthorWebhook
	// Replica is nil for a hub that runs alone.
	Replica *lease.Replica
	// Valkey shares authors among replicas. It is nil if they stay in memory.
	Valkey *author.Valkey
}

// Attribution configures how changes wait for their authors, and the listener for audit events.
type Attribution struct {
	// Address is where the listener binds. It is empty for no listener.
	Address string
	// TLS is nil for plain HTTP.
	TLS *tls.Config
	// MaxBody is the most bytes that one request may have.
	MaxBody int64
	// RouteAnnotation names the route of an audit event that is posted with none in its path. It may be empty.
	RouteAnnotation string
	// Grace is how long a change waits for its fact, and TTL how long a fact waits for its change.
	Grace, TTL time.Duration
}

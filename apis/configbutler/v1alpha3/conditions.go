package v1alpha3

// Condition types, beside Ready, Reconciling and Stalled.
const (
	ValidatedCondition                 = "Validated"
	TokenIssuedCondition               = "TokenIssued"
	ReachableCondition                 = "Reachable"
	GitProviderReadyCondition          = "GitProviderReady"
	ClusterProviderReadyCondition      = "ClusterProviderReady"
	SourceClusterReachableCondition    = "SourceClusterReachable"
	EncryptionConfiguredCondition      = "EncryptionConfigured"
	StreamsRunningCondition            = "StreamsRunning"
	GitPathAcceptedCondition           = "GitPathAccepted"
	RenderMatchesLiveCondition         = "RenderMatchesLive"
	PushedCondition                    = "Pushed"
	ResourcesResolvedCondition         = "ResourcesResolved"
	GitTargetReadyCondition            = "GitTargetReady"
	SourceNamespaceAuthorizedCondition = "SourceNamespaceAuthorized"
	AuthorAttributedCondition          = "AuthorAttributed"
	ForgeConfiguredCondition           = "ForgeConfigured"
	PullRequestsSyncedCondition        = "PullRequestsSynced"
	HandEditsRecordedCondition         = "HandEditsRecorded"
	ApplierDeclaredCondition           = "ApplierDeclared"
)

// Reasons of a ClusterProvider.
const (
	InClusterReason                         = "InCluster"
	ValidatedReason                         = "Validated"
	AgentNotConnectedReason                 = "AgentNotConnected"
	AgentsDisabledReason                    = "AgentsDisabled"
	KubeConfigSecretNotFoundReason          = "KubeConfigSecretNotFound"
	KubeConfigConfigMapNotFoundReason       = "KubeConfigConfigMapNotFound"
	KubeConfigKeyNotFoundReason             = "KubeConfigKeyNotFound"
	KubeConfigInvalidReason                 = "KubeConfigInvalid"
	KubeConfigExecNotAllowedReason          = "KubeConfigExecNotAllowed"
	KubeConfigInsecureTLSNotAllowedReason   = "KubeConfigInsecureTLSNotAllowed"
	KubeConfigFileReferenceNotAllowedReason = "KubeConfigFileReferenceNotAllowed"
	TokenRequestFailedReason                = "TokenRequestFailed"
)

// Reasons of a GitProvider. An unreachable cluster is ConnectionFailed too.
const (
	SecretNotFoundReason      = "SecretNotFound"
	SecretMalformedReason     = "SecretMalformed"
	ConnectionFailedReason    = "ConnectionFailed"
	CommitConfigInvalidReason = "CommitConfigInvalid"
	IdentityNotAllowedReason  = "IdentityNotAllowed"
)

// Reasons of a GitTarget.
const (
	ProviderNotFoundReason         = "ProviderNotFound"
	BranchNotAllowedReason         = "BranchNotAllowed"
	TargetConflictReason           = "TargetConflict"
	InvalidConfigReason            = "InvalidConfig"
	ClusterProviderNotFoundReason  = "ClusterProviderNotFound"
	NamespaceNotAuthorizedReason   = "NamespaceNotAuthorized"
	ClusterIdentityChangedReason   = "ClusterIdentityChanged"
	MissingSecretReason            = "MissingSecret"
	EncryptionConfigInvalidReason  = "EncryptionConfigInvalid"
	EncryptionNotConfiguredReason  = "EncryptionNotConfigured"
	ValuesLeftOutReason            = "ValuesLeftOut"
	UnsupportedContentReason       = "UnsupportedContent"
	WriteBoundaryRefusedReason     = "WriteBoundaryRefused"
	IgnoreShadowsManagedPathReason = "IgnoreShadowsManagedPath"
	RenderDoesNotMatchLiveReason   = "RenderDoesNotMatchLive"
	PushFailedReason               = "PushFailed"
	BehindReason                   = "Behind"
	BranchIntakePausedReason       = "BranchIntakePaused"
)

// Reasons of a GitTarget that concern its applier and its pull requests. A GitProvider has ForgeNotConfigured too.
const (
	ForgeNotConfiguredReason        = "ForgeNotConfigured"
	PullRequestFailedReason         = "PullRequestFailed"
	RateLimitedReason               = "RateLimited"
	PullRequestsHeldBackReason      = "PullRequestsHeldBack"
	PullRequestNeedsAttentionReason = "PullRequestNeedsAttention"
	HandEditNotRecordedReason       = "HandEditNotRecorded"
	TooManyHandEditsReason          = "TooManyHandEdits"
	ApplierDetectedReason           = "ApplierDetected"
)

// Reasons of StreamsRunning.
const (
	AllStreamsReadyReason        = "AllStreamsReady"
	NoResolvedTypesReason        = "NoResolvedTypes"
	ReplayingReason              = "Replaying"
	InitialReplayReason          = "InitialReplay"
	ResumeReplayReason           = "ResumeReplay"
	ExpiredResourceVersionReason = "ExpiredResourceVersion"
	WatchNotPermittedReason      = "WatchNotPermitted"
	WatchErrorReason             = "WatchError"
)

// Reasons of a WatchRule and a ClusterWatchRule.
const (
	ResolvedReason                         = "Resolved"
	UnresolvedResourcesReason              = "UnresolvedResources"
	InvalidObjectSelectorReason            = "InvalidObjectSelector"
	ClusterScopeOnlyReason                 = "ClusterScopeOnly"
	GitTargetNotFoundReason                = "GitTargetNotFound"
	GitTargetNamespaceNotAuthorizedReason  = "GitTargetNamespaceNotAuthorized"
	SourceNamespaceNotAllowedReason        = "SourceNamespaceNotAllowed"
	SourceNamespacePolicyUnavailableReason = "SourceNamespacePolicyUnavailable"
	CheckingSourceNamespacePolicyReason    = "CheckingSourceNamespacePolicy"
	NoAdmittedSourceNamespacesReason       = "NoAdmittedSourceNamespaces"
	SourceNamespaceAllowedReason           = "SourceNamespaceAllowed"
	LegacySourceNamespaceReason            = "LegacySourceNamespace"
)

// Reasons of a CommitRequest.
const (
	WaitingForCloseDelayReason    = "WaitingForCloseDelay"
	CommittedReason               = "Committed"
	NoWindowInGraceReason         = "NoWindowInGrace"
	WindowMismatchReason          = "WindowMismatch"
	AlreadyPresentReason          = "AlreadyPresent"
	FinalizeFailedReason          = "FinalizeFailed"
	AttributedFromAdmissionReason = "AttributedFromAdmission"
	CommitterFallbackReason       = "CommitterFallback"
	AuthorCaptureDisabledReason   = "AuthorCaptureDisabled"
)

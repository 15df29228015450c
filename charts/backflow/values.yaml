# No image is published. Run make image, and name your copy here.
image:
  repository: backflow
  # The chart's appVersion if empty.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# With more than one, a leader works and the others stand by.
replicas: 1
# Spreads the clusters over the replicas instead. No effect on a single one.
sharding: false

# Lets FleetRestores write to the clusters that allow it too. See docs/restore-account.md.
allowRestore: false

# Refuses the GitProviders and GitTargets of a namespace that no GitRestriction applies to. See docs/restrictions.md.
requireGitRestriction: false

# The committer of GitProviders that name none, as "Name <email>".
# If empty, GitOps Reverser <noreply@configbutler.ai>.
defaultCommitter: ""

logLevel: info
# The hosts that DriftChecks, ChangeAlerts and PolicyChecks may send to, as host, host:port, *.domain or *.
# TYPE=host is for one type of sink.
sinkAllowedHosts: ["hooks.slack.com:443", "teams=*.environment.api.powerplatform.com:443"]
# The KMS keys that GitTargets may encrypt to, as {team: [PREFIX]}, where * stands for every namespace. A prefix is
# a whole key, or its start up to a slash. The hub calls them as itself: see serviceAccountAnnotations and extraEnv.
kmsAllowedKeys: {}
# The Azure DevOps repositories that GitProviders may reach with the hub's identity, as {team: [URL PREFIX]}.
azureDevOpsAllowedURLs: {}
# More flags for backflow hub, such as --push-interval=5s.
extraArgs: []

# A ClusterProvider named default, for the hub's own cluster.
defaultClusterProvider:
  enabled: false
  # The namespaces that may mirror it, as {names: [team]} or {selector: {}}.
  allowedNamespaces: {}
  allowSourceNamespaceOverride: false
  # Namespaces that may read only some others, each as {namespaces: {names: [pay]}, sourceNamespaces: {names: [pay]}}.
  # This or allowedNamespaces is required.
  grants: []
  # What the hub's account may list and watch, besides what it needs itself.
  read:
  - apiGroups: ["*"]
    resources: ["*"]
  # With authors.enabled, registers the hub's webhook on this cluster.
  authors: true

# Serves the page of the fleet's history. See docs/ui-hub.md.
ui:
  enabled: false
  # Where people reach the page, as https://HOST. If empty, the host of the Ingress.
  url: ""
  # A Secret with tls.crt and tls.key. If empty, the page speaks plain HTTP, and the Ingress ends TLS.
  secretName: ""
  service:
    type: ClusterIP
    port: 8090
    annotations: {}
  ingress:
    enabled: false
    className: ""
    host: ""
    # A Secret with the host's certificate. If empty, the controller's default.
    secretName: ""
    annotations:
      # The cookies of a user with many groups need more than the usual 4k.
      nginx.ingress.kubernetes.io/proxy-buffer-size: 32k
  # With no issuer, people sign in with a Kubernetes token. Give the claims and prefixes that the API server has.
  oidc:
    issuerURL: ""
    clientID: ""
    # Leave the name empty for a public client.
    clientSecret:
      name: ""
      key: client-secret
    # A ConfigMap whose ca.crt signs the issuer's certificate. If empty, the system's CAs.
    caConfigMapName: ""
    # If empty, email and profile, and groups if they are used and offered.
    scopes: []
    usernameClaim: sub
    usernamePrefix: ""
    groupsClaim: ""
    groupsPrefix: ""
    # As {NAME: VALUE}.
    requiredClaims: {}

# Each replica's copies of the branches, and their index. Only the page, ChangeAlerts and PolicyChecks use it.
cache:
  # A volume's source, such as {emptyDir: {sizeLimit: 20Gi}} or {ephemeral: ...}. If empty, an emptyDir.
  volume: {}

# Takes connections from agents. See the chart backflow-agent.
agents:
  enabled: false
  # A Secret with tls.crt and tls.key. If empty, cert-manager issues one.
  secretName: ""
  service:
    type: ClusterIP
    port: 443
    annotations: {}
  # The Ingress must pass WebSockets, and speak HTTPS to the Service.
  ingress:
    enabled: false
    className: ""
    host: ""
    # A Secret with the host's certificate. If empty, the controller's default.
    secretName: ""
    annotations:
      nginx.ingress.kubernetes.io/backend-protocol: HTTPS

# Names each commit's author, from admission requests. An agent brings its own webhook. The rest of these values are
# for the hub's webhook, which its own cluster and joined ones call.
authors:
  enabled: false
  # Where joined clusters reach the Service below, as https://HOST. TLS must pass through.
  url: ""
  # The webhook's port in the Pod. The control plane of a private GKE cluster reaches 10250.
  port: 9446
  service:
    type: ClusterIP
    annotations: {}

# Names each commit's author, from the sources' audit events.
audit:
  enabled: false
  # A Secret with tls.crt and tls.key. If empty, cert-manager issues one.
  secretName: ""
  # A Secret whose ca.crt signs the clients. If empty, ca.crt of the Secret above.
  clientCASecretName: ""
  service:
    type: ClusterIP
    port: 9444
    annotations: {}

# Notes who creates each CommitRequest.
admission:
  enabled: false
  # A Secret with tls.crt and tls.key. If empty, cert-manager issues one.
  secretName: ""
  # The PEM certificate of the CA that signed that Secret.
  caBundle: ""

# Has cert-manager keep a CA, and issue what the listeners lack.
certManager:
  enabled: false
  # The names and addresses at which sources and agents reach the hub.
  dnsNames: []
  ipAddresses: []
  # Each of these audit routes gets a client certificate.
  auditRoutes: []

# Valkey or Redis, through which replicas share what the audit listener and the webhooks learn.
# The chart runs none.
redis:
  # host:port
  address: ""
  username: ""
  passwordSecret:
    name: ""
    key: password
  db: 0
  # backflow if empty.
  keyPrefix: ""
  # Connects without TLS.
  insecure: false

reports:
  # Installs the OpenReports CRDs, which hold the findings of PolicyChecks, unless the cluster has them. Set it to false
  # if another chart will install them later, or if one has and you render with helm template or Argo CD.
  installCRD: true

metrics:
  enabled: true
  # Serves plain HTTP, to anyone.
  insecure: false
  # For the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# Memory follows the mirrored objects, so no limit suits every fleet.
resources:
  requests:
    cpu: 100m
    memory: 128Mi

# Set an entry to null where the platform assigns it.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

# These give the hub a cloud identity, as with eks.amazonaws.com/role-arn. Azure also needs an entry in podLabels.
serviceAccountAnnotations: {}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
# If empty, replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
# More environment variables for the hub, such as VAULT_TOKEN.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The name of this cluster's ClusterProvider on the hub. Required.
name: ""
hub:
  # Where the hub listens for agents, such as https://agents.example.com. Required.
  url: ""
  # The PEM certificate of the CA that signed the hub's, unless that is a public one.
  ca: ""

# What backflow token create printed. The agent needs it only once, to register.
token: ""
# A Secret of your own that holds the token, in place of the value above.
tokenSecret:
  name: ""
  key: token

# No image is published. Run make image, and name your copy here.
image:
  repository: backflow
  # The chart's appVersion if empty.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# By default the agent may list and watch the API groups that are served at the install or upgrade, except Secrets.
# This lets it read Secrets too, and groups that are installed later. Helm releases are read from Secrets.
allResources: false
# Groups to add to the default, such as those of CRDs that are still to come.
extraAPIGroups: []
# Only these types, in place of the default, each as {apiGroups: [apps], resources: [deployments]}.
read: []

# Makes a second account, with which the hub's FleetRestores may write anything. See docs/restore-account.md.
allowRestore: false

# Names each commit's author, with an admission webhook that always allows.
authors:
  enabled: true
  # The webhook's port in the Pod. The control plane of a private GKE cluster reaches 10250.
  port: 9443
  # Where the API server reaches the webhook, if not through the chart's Service.
  url: ""

# An HTTP proxy on the way to the hub, as in HTTPS_PROXY and NO_PROXY.
proxy:
  url: ""
  noProxy: ""

logLevel: info
# More flags for backflow agent.
extraArgs: []

resources:
  requests:
    cpu: 20m
    memory: 64Mi

# Set an entry to null where the platform assigns it.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

# For a control plane that has no route to Pods. Only the privileged Pod Security profile allows it.
hostNetwork: false
# The port of the health probes, which must be free on the node with hostNetwork.
probePort: 8081

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
extraEnv: []

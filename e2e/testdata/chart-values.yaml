# Every value, away from its default where the others allow.
image: {repository: example.com/backflow, tag: other, digest: "sha256:0000000000000000000000000000000000000000000000000000000000000001", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
replicas: 3
sharding: true
requireGitRestriction: true
defaultCommitter: "Fleet, Mirror <mirror@example.com>"
logLevel: debug
sinkAllowedHosts: ["alerts.example.com:9093", "*.example.org"]
extraArgs: [--push-interval=5s]
defaultClusterProvider:
  enabled: true
  allowedNamespaces: {names: [team], selector: {}}
  allowSourceNamespaceOverride: true
  grants: [{namespaces: {names: [pay]}, sourceNamespaces: {selector: {matchLabels: {team: pay}}}}]
  read: [{apiGroups: [apps], resources: [deployments]}]
  authors: true
ui:
  enabled: true
  url: https://history.example.com/
  service: {type: NodePort, port: 80, annotations: {example.com/internal: "true"}}
  ingress: {enabled: true, className: nginx, host: history.example.com, annotations: {example.com/timeout: "60"}}
  oidc:
    issuerURL: https://login.example.com
    clientID: backflow
    clientSecret: {name: oidc, key: secret}
    caConfigMapName: login-ca
    scopes: [email, roles]
    usernameClaim: email
    usernamePrefix: "-"
    groupsClaim: roles
    groupsPrefix: "oidc:"
    requiredClaims: {hd: example.com}
cache: {volume: {emptyDir: {sizeLimit: 20Gi}}}
agents:
  enabled: true
  service: {type: NodePort, port: 8443, annotations: {example.com/internal: "true"}}
  ingress: {enabled: true, className: nginx, host: agents.example.com, annotations: {example.com/timeout: "60"}}
authors: {enabled: true, url: "https://authors.example.com", port: 10250, service: {type: LoadBalancer}}
audit:
  enabled: true
  service: {type: LoadBalancer, port: 443, annotations: {example.com/internal: "true"}}
admission: {enabled: true}
certManager: {enabled: true, dnsNames: [backflow.example.com], ipAddresses: [192.0.2.1], auditRoutes: [prod, "7"]}
redis: {address: "valkey:6379", username: hub, passwordSecret: {name: valkey, key: secret}, db: 2, keyPrefix: "fleet:", insecure: true}
metrics:
  enabled: true
  insecure: true
  serviceMonitor: {enabled: true, interval: 1m, labels: {release: monitoring}}
  alerts: {enabled: true, labels: {release: monitoring}}
  dashboard: {enabled: true, labels: {folder: fleet}}
resources: {limits: {memory: 1Gi}}
podSecurityContext: {runAsUser: null, runAsGroup: null}
serviceAccountAnnotations: {example.com/role: hub}
podAnnotations: {example.com/note: hub}
podLabels: {team: platform}
priorityClassName: important
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
extraEnv: [{name: SSL_CERT_FILE, value: /etc/roots/ca.crt}]
extraVolumes: [{name: roots, configMap: {name: roots}}]
extraVolumeMounts: [{name: roots, mountPath: /etc/roots}]
azureDevOpsAllowedURLs: {shop: ["https://dev.azure.com/acme/shop/"]}
kmsAllowedKeys: {shop: ["projects/shop/"]}
allowRestore: true
reports: {installCRD: false}

# The objects of TestAnAPIServerRefusesExactlyWhatIsReported. Many state a default, which a mirror then leaves out.
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {env: prod, team: web}, annotations: {registry: ghcr.io/}}
---
apiVersion: v1
kind: Namespace
metadata: {name: yard, labels: {env: test}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: shop, labels: {limit: replicas}}
data: {maxReplicas: "3"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: tighter, namespace: shop, labels: {limit: replicas}}
data: {maxReplicas: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: yard}
data: {maxReplicas: "5", password: example}
immutable: true
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: runner, namespace: shop}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: runner, namespace: yard}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: hardened, namespace: shop, labels: {team: web}}
spec:
  replicas: 2
  revisionHistoryLimit: 3
  selector: {matchLabels: {app: hardened}}
  template:
    metadata: {labels: {app: hardened}}
    spec:
      terminationGracePeriodSeconds: 10
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: app
        image: ghcr.io/shop/app:1.0
        imagePullPolicy: IfNotPresent
        ports: [{containerPort: 8080, protocol: TCP}]
        readinessProbe: {httpGet: {port: 8080}, timeoutSeconds: 5}
        resources: {limits: {cpu: "0.5", memory: 128Mi}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plain, namespace: shop}
spec:
  selector: {matchLabels: {app: plain}}
  template:
    metadata: {labels: {app: plain}}
    spec:
      containers:
      - {name: app, image: nginx, ports: [{containerPort: 53, protocol: UDP}], readinessProbe: {tcpSocket: {port: 53}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: large, namespace: shop, labels: {team: web, tier: batch}}
spec:
  replicas: 4
  strategy: {type: Recreate}
  selector: {matchLabels: {app: large}}
  template:
    metadata: {labels: {app: large}}
    spec:
      initContainers: [{name: tune, image: "busybox:1", securityContext: {privileged: true}}]
      containers: [{name: app, image: "ghcr.io/shop/app:latest", resources: {limits: {cpu: "2", memory: 4Gi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: large, namespace: yard}
spec:
  replicas: 4
  paused: true
  selector: {matchLabels: {app: large}}
  template:
    metadata: {labels: {app: large}}
    spec:
      # Baseline allows this sysctl only from v1.27.
      securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "8080"}]}
      containers: [{name: app, image: "quay.io/yard/app:2", imagePullPolicy: Always}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: idle, namespace: yard}
spec:
  replicas: 0
  selector: {matchLabels: {app: idle}}
  template:
    metadata: {labels: {app: idle}}
    spec:
      os: {name: windows}
      securityContext: {runAsNonRoot: true}
      containers: [{name: app, image: "ghcr.io/yard/windows:1"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, labels: {team: data}}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 0, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: settings, configMap: {name: limits}}, {name: key, secret: {secretName: tls, defaultMode: 256}}]
      containers:
      - {name: db, image: "postgres:17", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs, namespace: yard}
spec:
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec:
      volumes: [{name: logs, hostPath: {path: /var/log}}, {name: key, secret: {secretName: tls}}]
      containers: [{name: agent, image: "ghcr.io/yard/logs:3"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: proxy, namespace: shop}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: proxy}}
  template:
    metadata: {labels: {app: proxy}}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers: [{name: proxy, image: "envoy:1", ports: [{containerPort: 80}]}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: bare, namespace: yard}
spec:
  selector: {matchLabels: {app: bare}}
  template:
    metadata: {labels: {app: bare}}
    spec:
      containers: [{name: app, image: "app:1", securityContext: {capabilities: {add: [SYS_ADMIN]}}}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old, namespace: yard}
spec:
  template:
    metadata:
      labels: {team: old}
      annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}
    spec:
      containers: [{name: app, image: "app:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: shop}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: run, image: "ghcr.io/shop/migrate:1", ports: [{containerPort: 80, hostPort: 8080}]}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: yard}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: run, image: "app:1", securityContext: {seLinuxOptions: {type: container_t}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 * * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: run, image: "app:1", securityContext: {seccompProfile: {type: Unconfined}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, namespace: shop}
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          volumes: [{name: scratch, emptyDir: {}}]
          containers:
          - name: run
            image: ghcr.io/shop/backup:1
            securityContext:
              runAsNonRoot: true
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: yard}
spec:
  serviceAccountName: runner
  hostPID: true
  containers: [{name: shell, image: busybox, resources: {limits: {memory: 64Mi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: probe, namespace: shop, labels: {team: web}}
spec:
  serviceAccountName: runner
  enableServiceLinks: false
  volumes: [{name: share, nfs: {server: nas, path: /share}}]
  containers: [{name: probe, image: "ghcr.io/shop/probe:1"}]
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: shop}
spec:
  type: ClusterIP
  selector: {app: hardened}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: edge, namespace: shop}
spec:
  type: LoadBalancer
  sessionAffinity: ClientIP
  selector: {app: proxy}
  ports: [{port: 443, targetPort: 80}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/disk
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: kept}
provisioner: example.com/disk
reclaimPolicy: Retain
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: unstated, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: stated, namespace: shop}
spec: {accessModes: [ReadWriteOnce], storageClassName: kept, resources: {requests: {storage: 1Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: inbound, namespace: shop}
spec: {podSelector: {}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: both, namespace: shop}
spec: {podSelector: {}, egress: [{ports: [{port: 53}]}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: hardened}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: alice-admin}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: alice}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: bob-admin, namespace: yard}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: bob}]
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
stringData: {password: hunter2-plaintext}
---
apiVersion: v1
kind: Secret
metadata: {name: tls, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: hunter2-plaintext, tls.key: hunter2-plaintext}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: indices.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Index, plural: indices}
  versions:
  - name: v1
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, default: {}, properties: {shards: {type: integer, default: 1}}}}
  - {name: v1beta1, served: true, storage: false, schema: *schema}
---
apiVersion: example.com/v1
kind: Index
metadata: {name: small, namespace: shop}
---
apiVersion: example.com/v1
kind: Index
metadata: {name: wide, namespace: shop}
spec: {shards: 3}
---
apiVersion: resource.k8s.io/v1beta2
kind: DeviceClass
metadata: {name: gpu}
spec: {selectors: [{cel: {expression: 'device.driver == "example.com"'}}]}

# Objects that controllers and admission fill in, bind or own. They go with round-trip.yaml.
apiVersion: v1
kind: PersistentVolume
metadata: {name: found-by-claim}
spec: {storageClassName: manual, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: any-volume, namespace: team}
spec: {storageClassName: manual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: reserved}
spec:
  storageClassName: reserved
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /b}
  claimRef: {namespace: team, name: this-volume}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: this-volume, namespace: team}
spec: {storageClassName: reserved, volumeName: reserved, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gathered}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced, namespace: team}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: web}, ports: [{port: 443, targetPort: https}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: team
  labels: {kustomize.toolkit.fluxcd.io/name: apps, app.kubernetes.io/instance: db}
  annotations: {argocd.argoproj.io/tracking-id: db, kustomize.toolkit.fluxcd.io/prune: disabled}
spec:
  serviceName: headless
  selector: {matchLabels: {app: db}}
  updateStrategy: {rollingUpdate: {partition: 1}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
      - name: main
        image: example.com/db
        imagePullPolicy: IfNotPresent
        readinessProbe: {httpGet: {port: 80}, periodSeconds: 3}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: queue, namespace: team}
spec:
  parallelism: 1
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.com/worker:1"}]}}

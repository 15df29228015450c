# Written as people do: no namespace, no defaults, and spellings that the server changes.
kind: Deployment
apiVersion: apps/v1
metadata:
  name: web
  annotations: {}
spec:
  selector:
    matchLabels: &labels
      app: web
  template:
    metadata: {labels: *labels}
    spec:
      hostNetwork: false
      containers:
        - name: main
          image: 'example.com/web:1'   # pinned
          env:
            - {name: EMPTY, value: ""}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          ports: [{containerPort: 80, protocol: TCP}]
          livenessProbe: {httpGet: {port: 80}}
          readinessProbe: {grpc: {port: 81}}
          resources: {limits: {cpu: 0.5, memory: 1024Mi}}
          volumeMounts: [{name: scratch, mountPath: /tmp, readOnly: false}]
      volumes:
        - name: scratch
        - {name: settings, configMap: {name: settings, defaultMode: 0644}}
---

---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80, targetPort: 80}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 0
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec: {template: {metadata: {labels: {app: once}}, spec: {restartPolicy: Never, containers: [{name: main, image: "job:1"}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec: {schedule: 0 3 * * *, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1"}]}}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: idle}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}, maxReplicas: 3, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewers}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: alice}, {kind: ServiceAccount, name: default, apiGroup: ""}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec: {limits: [{type: Container, max: {cpu: 2}}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: defaults.example.com/v1
kind: Tuner
metadata: {name: radio}
spec:
  size: 1
  bands: [{name: low}]

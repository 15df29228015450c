# The policies of TestAnAPIServerRefusesExactlyWhatIsReported. Each refuses some of objects.yaml.
# The first ones read defaults.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pull-always}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, batch, ""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, pods, replicationcontrollers]
  variables:
  - name: pod
    expression: >-
      object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec
  validations:
  - expression: >-
      variables.pod.containers.all(c, c.imagePullPolicy == 'Always')
    message: images must be pulled each time
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pull-always}
spec:
  policyName: pull-always
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: two-replicas}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, statefulsets, replicasets]}
  validations:
  - expression: >-
      object.spec.replicas >= 2
    messageExpression: "'it has ' + string(object.spec.replicas)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: two-replicas}
spec:
  policyName: two-replicas
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rollouts}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  validations:
  - expression: >-
      object.spec.strategy.type == 'RollingUpdate' && object.spec.strategy.rollingUpdate.maxSurge == '25%'
  - expression: >-
      object.spec.revisionHistoryLimit < 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rollouts}
spec:
  policyName: rollouts
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-defaults}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, batch, ""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, pods, replicationcontrollers]
  variables:
  - name: pod
    expression: >-
      object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec
  validations:
  - expression: >-
      variables.pod.dnsPolicy == 'ClusterFirst' && variables.pod.schedulerName == 'default-scheduler'
  - expression: >-
      variables.pod.containers.all(c, c.?ports.orValue([]).all(p, p.protocol == 'TCP'))
  - expression: >-
      variables.pod.?volumes.orValue([]).all(v, !has(v.secret) || v.secret.defaultMode == 256)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-defaults}
spec:
  policyName: pod-defaults
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: probes}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, statefulsets, daemonsets]}
  validations:
  - expression: >-
      object.spec.template.spec.containers.all(c, !has(c.readinessProbe) || c.readinessProbe.timeoutSeconds > 1)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: probes}
spec:
  policyName: probes
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: jobs}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs, cronjobs]}
  validations:
  - expression: >-
      object.kind == 'Job' ? object.spec.backoffLimit < 6 : object.spec.concurrencyPolicy != 'Allow'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: jobs}
spec:
  policyName: jobs
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: bare-pods}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  validations:
  - expression: >-
      !object.spec.enableServiceLinks
  - expression: >-
      object.spec.containers.all(c, !has(c.resources.limits) || has(c.resources.requests))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: bare-pods}
spec:
  policyName: bare-pods
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: services}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}
  validations:
  - expression: >-
      object.spec.type == 'ClusterIP' && object.spec.ports.all(p, p.targetPort == p.port)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: services}
spec:
  policyName: services
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: kept-disks}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [storage.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [storageclasses]}
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumeclaims]}
  validations:
  - expression: >-
      object.kind == 'StorageClass' ? object.reclaimPolicy == 'Retain' : object.spec.storageClassName != 'standard'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: kept-disks}
spec:
  policyName: kept-disks
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: egress}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [networkpolicies]}
  validations:
  - expression: >-
      'Egress' in object.spec.policyTypes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: egress}
spec:
  policyName: egress
  validationActions: [Deny]
---
# The files have another version, and the plural is irregular.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: shards}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v1beta1], operations: [CREATE], resources: [indices]}
  validations:
  - expression: >-
      object.spec.shards > 1 && object.apiVersion == 'example.com/v1beta1' && request.requestKind.version == 'v1'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: shards}
spec:
  policyName: shards
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: memory}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, batch, ""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, pods, replicationcontrollers]
  variables:
  - name: pod
    expression: >-
      object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec
  validations:
  - expression: >-
      variables.pod.containers.all(c, has(c.resources.limits) &&
      quantity(c.resources.limits.memory).isLessThan(quantity('1Gi')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: memory}
spec:
  policyName: memory
  validationActions: [Deny]
---
# A missing field is an error, which refuses the object.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: errors}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, statefulsets, daemonsets]}
  validations:
  - expression: >-
      object.spec.template.spec.containers.all(c, !c.securityContext.allowPrivilegeEscalation)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: errors}
spec:
  policyName: errors
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: condition-errors}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  matchConditions: [{name: web, expression: "object.metadata.labels.team == 'web'"}]
  validations:
  - expression: >-
      true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: condition-errors}
spec:
  policyName: condition-errors
  validationActions: [Deny]
---
# A ReplicationController with no labels gets those of its template.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: team-label}
spec:
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [shop, yard]}]
    resourceRules:
    - {apiGroups: [apps, ""], apiVersions: [v1], operations: [CREATE], resources: [deployments, namespaces, replicationcontrollers]}
  validations:
  - expression: >-
      'team' in object.metadata.?labels.orValue({})
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: team-label}
spec:
  policyName: team-label
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: prod-tags}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, batch, ""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, pods, replicationcontrollers]
  variables:
  - name: pod
    expression: >-
      object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec
  validations:
  - expression: >-
      variables.pod.containers.all(c, c.image.matches(':[0-9.]+$'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: prod-tags}
spec:
  policyName: prod-tags
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {env: prod}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: selected}
spec:
  matchConstraints:
    excludeResourceRules:
    - {apiGroups: [apps], apiVersions: ["*"], operations: ["*"], resources: ["*"], resourceNames: [db]}
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, statefulsets, daemonsets]}
  validations:
  - expression: >-
      object.spec.template.spec.terminationGracePeriodSeconds < 30
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: selected}
spec:
  policyName: selected
  validationActions: [Deny]
  matchResources: {objectSelector: {matchExpressions: [{key: team, operator: Exists}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: selected-2}
spec:
  policyName: selected
  validationActions: [Deny]
  matchResources:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [daemonsets]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: conditions}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, batch, ""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, pods, replicationcontrollers]
  variables:
  - name: pod
    expression: >-
      object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec
  matchConditions: [{name: not-daemons, expression: "request.resource.resource != 'daemonsets'"}]
  validations:
  - expression: >-
      !variables.pod.?hostPID.orValue(false) && !variables.pod.?hostNetwork.orValue(false)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: conditions}
spec:
  policyName: conditions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: own-registry}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, statefulsets, daemonsets]}
  validations:
  - expression: >-
      object.spec.template.spec.containers.all(c,
      c.image.startsWith(namespaceObject.metadata.?annotations.registry.orValue('')))
    messageExpression: "namespaceObject.metadata.name + ' allows ' + namespaceObject.metadata.annotations.registry"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: own-registry}
spec:
  policyName: own-registry
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cluster-admins}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE], resources: ["*"], scope: Cluster}
  validations:
  - expression: >-
      object.?subjects.orValue([]).all(s, s.kind != 'User' || s.apiGroup != 'rbac.authorization.k8s.io')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cluster-admins}
spec:
  policyName: cluster-admins
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: secret-keys}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets, configmaps]}
  validations:
  - expression: >-
      object.kind != 'Secret' || object.type == 'Opaque'
    message: only opaque Secrets
  - expression: >-
      !has(object.data.password) || object.kind == 'Secret'
    message: a password belongs in a Secret
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: secret-keys}
spec:
  policyName: secret-keys
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: own-limit}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: >-
      object.spec.replicas <= int(params.data.maxReplicas)
    messageExpression: "'over the limit of ' + params.metadata.name"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: own-limit}
spec:
  policyName: own-limit
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: selected-limits}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: >-
      object.spec.replicas <= int(params.data.maxReplicas)
    # A server takes the params in any order, so the message names none.
    message: over a limit
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: selected-limits}
spec:
  policyName: selected-limits
  validationActions: [Deny]
  paramRef: {selector: {matchLabels: {limit: replicas}}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: fleet-limit}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: >-
      object.spec.replicas <= int(params.data.maxReplicas)
    messageExpression: "'over the limit of ' + params.metadata.name"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: fleet-limit}
spec:
  policyName: fleet-limit
  validationActions: [Deny]
  paramRef: {name: fleet, namespace: default, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: missing-param}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [policy], apiVersions: [v1], operations: [CREATE], resources: [poddisruptionbudgets]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: >-
      true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: missing-param}
spec:
  policyName: missing-param
  validationActions: [Deny]
  paramRef: {name: absent, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: on-update}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}
  validations:
  - expression: >-
      object.spec.selector == oldObject.spec.selector && !oldObject.spec.?paused.orValue(false)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: on-update}
spec:
  policyName: on-update
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: on-both}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
  validations:
  - expression: >-
      request.operation == 'CREATE' || !has(oldObject.immutable)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: on-both}
spec:
  policyName: on-both
  validationActions: [Deny]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fleet, namespace: default}
data: {maxReplicas: "2"}

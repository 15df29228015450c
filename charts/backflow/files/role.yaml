---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: backflow
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - get
  - list
  - update
  - watch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - backflow.dev
  resources:
  - changealerts
  - clustergroups
  - clusterimports
  - clusterregistrationtokens
  - driftchecks
  - fleetmirrors
  - fleetrestores
  - gitrestrictions
  - policychecks
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - backflow.dev
  resources:
  - changealerts/status
  - clustergroups/status
  - clusterimports/status
  - clusterregistrationtokens/status
  - driftchecks/status
  - fleetmirrors/status
  - fleetrestores/status
  - gitrestrictions/status
  - policychecks/status
  verbs:
  - update
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - list
  - watch
- apiGroups:
  - configbutler.ai
  resources:
  - clusterproviders
  - clusterwatchrules
  - gittargets
  - watchrules
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - configbutler.ai
  resources:
  - clusterproviders/status
  - clusterwatchrules/status
  - commitrequests/status
  - gitproviders/status
  - gittargets/status
  - watchrules/status
  verbs:
  - update
- apiGroups:
  - configbutler.ai
  resources:
  - commitrequests
  - gitproviders
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - openreports.io
  resources:
  - reports
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backflow
  namespace: backflow-system
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - patch
  - update
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - update
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - delete
  - list
  - patch
  - watch

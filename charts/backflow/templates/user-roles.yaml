{{- /*
Roles for people, which nothing binds. They are not aggregated into view and edit: whoever may write a GitTarget
and a WatchRule may read a source, and an administrator should decide who that is.
*/ -}}
{{- range $role := list "viewer" "editor" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "backflow.name" $ }}-{{ $role }}
  labels:
    {{- include "backflow.labels" $ | nindent 4 }}
rules:
{{- /* A RoleBinding gives only the namespaced kinds among these. */}}
- apiGroups: [configbutler.ai]
  resources: [clusterproviders, clusterwatchrules, commitrequests, gitproviders, gittargets, watchrules]
  verbs: [get, list, watch]
- apiGroups: [backflow.dev]
  resources:
    [changealerts, clustergroups, clusterimports, clusterregistrationtokens, driftchecks, fleetmirrors, fleetrestores,
      gitrestrictions, policychecks]
  verbs: [get, list, watch]
- apiGroups: [openreports.io]
  resources: [reports]
  verbs: [get, list, watch]
{{- if eq $role "editor" }}
{{- /* No status and no cluster-scoped kind: those decide who owns a folder, and who may read or write what. */}}
- apiGroups: [configbutler.ai]
  resources: [commitrequests, gitproviders, gittargets, watchrules]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [backflow.dev]
  resources: [changealerts, driftchecks]
  verbs: [create, update, patch, delete, deletecollection]
{{- end }}
{{- end }}
{{- /* A policy is a program that the hub runs and cannot always interrupt, so the editor's role does not cover it. */}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "backflow.name" . }}-policy-editor
  labels:
    {{- include "backflow.labels" . | nindent 4 }}
rules:
- apiGroups: [backflow.dev]
  resources: [policychecks]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]

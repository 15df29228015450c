{{- /*
These CRDs are those of OpenReports (Apache-2.0), which Kyverno and Policy Reporter also install. So the chart leaves
one alone that another owns, and never deletes one. The hub writes no ClusterReport, but Policy Reporter watches both.
*/ -}}
{{- if dig "installCRD" true (.Values.reports | default dict) }}
{{- range $path, $_ := .Files.Glob "files/openreports/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $live := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $annotations := dig "metadata" "annotations" dict $live }}
{{- $owner := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") }}
{{- if or (not $live) (deepEqual $owner (list $.Release.Namespace $.Release.Name)) }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata "labels" (include "backflow.labels" $ | fromYaml) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}

{{- /* The schema would print a value that it refuses, so those that may be secret are checked here. */ -}}
{{- with .Values }}
{{- if not .name }}
  {{- fail "name is required: it becomes the name of this cluster's ClusterProvider on the hub" }}
{{- end }}
{{- if not .hub.url }}
  {{- fail "hub.url is required: the https:// URL at which the hub listens for agents" }}
{{- end }}
{{- if eq .hub.url "https://HUB" }}
  {{- fail "hub.url is still the placeholder: replace HUB with the address at which the hub listens for agents" }}
{{- end }}
{{- if hasPrefix "REGISTRY/" .image.repository }}
  {{- fail "image.repository is still the placeholder: name the repository to which you pushed the image" }}
{{- end }}
{{- if and .hub.ca (not (contains "-----BEGIN CERTIFICATE-----" .hub.ca)) }}
  {{- fail "hub.ca must be a PEM certificate: give a file with --set-file hub.ca=ca.crt" }}
{{- end }}
{{- if and .token .tokenSecret.name }}
  {{- fail "set token or tokenSecret.name, not both" }}
{{- end }}
{{- if and $.Release.IsInstall (not .token) (not .tokenSecret.name) }}
{{- if not (lookup "v1" "Secret" $.Release.Namespace (include "agent.keySecret" $)) }}
  {{- fail "a new agent needs token or tokenSecret.name: run backflow token create against the hub" }}
{{- end }}
{{- end }}
{{- if and .proxy.url (not (regexMatch "^(https?|socks5h?)://\\S+$" .proxy.url)) }}
  {{- fail "proxy.url must start with http://, https:// or socks5://" }}
{{- end }}
{{- if and .read (or .allResources .extraAPIGroups) }}
  {{- fail "read names all that the agent may read, so it cannot go with allResources or extraAPIGroups" }}
{{- end }}
{{- if and (has "--allow-restore" .extraArgs) (not .allowRestore) }}
  {{- fail "set allowRestore=true in place of --allow-restore in extraArgs, so that the chart makes the account" }}
{{- end }}
{{- if and .authors.url (not .authors.enabled) }}
  {{- fail "authors.url needs authors.enabled" }}
{{- end }}
{{- if and .authors.enabled (eq (int .authors.port) (int .probePort)) }}
  {{- fail "authors.port and probePort must differ" }}
{{- end }}
{{- end }}

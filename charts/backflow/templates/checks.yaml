{{- /* Values that are each valid, and together give a hub that cannot work. */ -}}
{{- with .Values }}
{{- if or (and .agents (not (and .agents.service .agents.ingress))) (and .authors (not (and .authors.port .authors.service))) }}
  {{- fail "the defaults of agents and authors are missing: upgrade with --reset-then-reuse-values, not --reuse-values" }}
{{- end }}
{{- if and (.ui).enabled (not (and (.ui.service).port (.ui.oidc).usernameClaim .ui.ingress)) }}
  {{- fail "the defaults of ui are missing: upgrade with --reset-then-reuse-values, not --reuse-values" }}
{{- end }}
{{- if and ((.ui).ingress).enabled (not (and .ui.enabled .ui.ingress.host)) }}
  {{- fail "ui.ingress.enabled needs ui.enabled and ui.ingress.host" }}
{{- end }}
{{- if or ((.ui).oidc).issuerURL ((.ui).oidc).clientID }}
{{- if not (and .ui.enabled .ui.oidc.issuerURL .ui.oidc.clientID (include "backflow.uiURL" $)) }}
  {{- fail "ui.oidc needs ui.enabled, ui.oidc.issuerURL and ui.oidc.clientID, and ui.url or an Ingress that the issuer can send people back to" }}
{{- end }}
{{- end }}
{{- if and (.ui).enabled (.authors).enabled (eq (int .authors.port) 8090) }}
  {{- fail "authors.port is the port of the page" }}
{{- end }}
{{- if and (.agents).enabled (not .agents.secretName) (not .certManager.enabled) }}
  {{- fail "agents.enabled needs a certificate: set agents.secretName or certManager.enabled" }}
{{- end }}
{{- if and ((.agents).ingress).enabled (not (and .agents.enabled .agents.ingress.host)) }}
  {{- fail "agents.ingress.enabled needs agents.enabled and agents.ingress.host" }}
{{- end }}
{{- if and (.authors).url (not .authors.enabled) }}
  {{- fail "authors.url needs authors.enabled" }}
{{- end }}
{{- if and (.authors).enabled (has (int .authors.port) (list 8081 8443 9443 9444 9445)) }}
  {{- fail "authors.port is the port of another of the hub's listeners" }}
{{- end }}
{{- if and (.authors).enabled (not (include "backflow.authorWebhook" $)) }}
{{- if or .authors.url .admission.enabled (and .defaultClusterProvider.enabled .defaultClusterProvider.authors) }}
  {{- fail "authors.url, defaultClusterProvider.authors and admission.enabled with more than one replica need redis.address: a request may reach any replica, and they share it through Valkey" }}
{{- end }}
{{- end }}
{{- if and .audit.enabled (gt (int .replicas) 1) (not .redis.address) }}
  {{- fail "audit.enabled with more than one replica needs redis.address: an event may reach any replica, and they share it through Valkey" }}
{{- end }}
{{- if and .audit.enabled (not .audit.secretName) (not .certManager.enabled) }}
  {{- fail "audit.enabled needs a certificate: set audit.secretName or certManager.enabled" }}
{{- end }}
{{- if and .admission.enabled (not (include "backflow.attribution" $)) }}
  {{- fail "admission.enabled needs audit.enabled or authors.enabled: without authors, no commit window has a submitter to match" }}
{{- end }}
{{- if and .admission.enabled (not .admission.secretName) (not .certManager.enabled) }}
  {{- fail "admission.enabled needs a certificate: set admission.secretName or certManager.enabled" }}
{{- end }}
{{- if and .admission.enabled .admission.secretName (not .admission.caBundle) }}
  {{- fail "admission.secretName needs admission.caBundle, the PEM certificate of the CA that signed it" }}
{{- end }}
{{- if and .certManager.auditRoutes (or (not .certManager.enabled) (not .audit.enabled) .audit.secretName .audit.clientCASecretName) }}
  {{- fail "certManager.auditRoutes needs certManager.enabled and audit.enabled, with no Secret of your own under audit: the listener must trust the chart's CA" }}
{{- end }}
{{- if and .defaultClusterProvider.enabled (not .defaultClusterProvider.allowedNamespaces) (not .defaultClusterProvider.grants) }}
  {{- fail "defaultClusterProvider.enabled needs defaultClusterProvider.allowedNamespaces, such as {names: [team]}, or defaultClusterProvider.grants: without them no GitTarget may use the provider" }}
{{- end }}
{{- if and (not .metrics.enabled) (or .metrics.serviceMonitor.enabled .metrics.alerts.enabled .metrics.dashboard.enabled) }}
  {{- fail "metrics.serviceMonitor, metrics.alerts and metrics.dashboard need metrics.enabled" }}
{{- end }}
{{- range .extraArgs }}
  {{- if regexMatch "^--(leader-elect|sharding)(=|$)" . }}
    {{- fail (printf "extraArgs must not hold %s: set replicas and sharding instead" .) }}
  {{- end }}
{{- end }}
{{- end }}

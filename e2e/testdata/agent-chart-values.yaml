# Every value, away from its default where the others allow.
name: "7"
hub: {url: "https://agents.example.com/fleet", ca: "-----BEGIN CERTIFICATE-----"}
tokenSecret: {name: registration, key: value}
image: {repository: example.com/backflow, tag: other, pullPolicy: Always}
imagePullSecrets: [{name: pull}]
extraAPIGroups: [widgets.example.com]
authors: {enabled: true, port: 10250, url: "https://authors.example.com:10250"}
proxy: {url: "http://alice:hunter2-plaintext@proxy.example.com:3128", noProxy: .example.org}
logLevel: debug
extraArgs: [--log-encoding=console]
resources: {limits: {memory: 128Mi}}
podSecurityContext: {runAsUser: null, runAsGroup: null}
hostNetwork: true
probePort: 18081
podAnnotations: {example.com/note: agent}
podLabels: {team: platform}
priorityClassName: important
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}
extraEnv: [{name: GOGC, value: "50"}]
allowRestore: true

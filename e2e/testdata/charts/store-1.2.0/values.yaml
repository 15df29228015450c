replicas: 1
greeting: hello
db:
  password: unset
# A ClusterRole named after the release, which every namespace shares.
clusterRole: false
# A Job as a hook. No kubelet runs it, so Helm waits until the test completes it.
migration: false

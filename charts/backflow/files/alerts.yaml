# A plain Prometheus rule file. While a cluster moves between replicas both may
# export it, so each rule reduces them to one series.
groups:
- name: backflow
  rules:
  - alert: BackflowDown
    expr: absent(up{job="backflow"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of the hub answers scrapes.
      description: Nothing may be reaching Git. Check the hub's pods.
  - alert: BackflowChangesStuck
    expr: max by (cluster, gittarget) (backflow_oldest_pending_change_seconds{job="backflow"}) > 600
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: A change for {{ $labels.gittarget }} has waited {{ $value | humanizeDuration }}.
      description: Git is behind the cluster {{ $labels.cluster }}. The GitTarget's conditions say why.
  - alert: BackflowReplicaFenced
    expr: max by (instance) (backflow_fenced{job="backflow"}) > 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: The replica {{ $labels.instance }} has no valid Lease, and writes nothing.
      description: It cannot renew its Lease on the hub cluster. Its log says why.
  - alert: BackflowPushesFailing
    expr: sum(rate(backflow_pushes_total{job="backflow", result="failure"}[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Pushes keep failing.
      description: A Git host is down or refuses them. The GitTargets' conditions have its answer.
  - alert: BackflowClusterUnreachable
    expr: max by (cluster) (backflow_cluster_reachable{job="backflow"}) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The hub cannot reach {{ $labels.cluster }}.
      description: The cluster does not answer, or rejects the credential. The ClusterProvider's conditions say which.
  - alert: BackflowTargetNotReady
    # An unreachable cluster is one alert, however many targets it has. Requests that are held back have their own.
    expr: |
      max by (cluster, gittarget) (backflow_target_ready{job="backflow"}) == 0
        unless max by (cluster, gittarget) (backflow_held_back_pull_requests{job="backflow"}) > 0
        unless on (cluster) max by (cluster) (backflow_cluster_reachable{job="backflow"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The GitTarget {{ $labels.gittarget }} is not ready.
      description: Its folder may not follow the cluster {{ $labels.cluster }}. Its conditions say why.
  - alert: BackflowStreamsBlocked
    expr: |
      max by (cluster, gittarget) (backflow_streams{job="backflow", state="blocked"}) > 0
        unless on (cluster) max by (cluster) (backflow_cluster_reachable{job="backflow"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Types that {{ $labels.gittarget }} mirrors cannot be watched.
      description: The credential for {{ $labels.cluster }} may lack a permission. The rules' conditions name the types.
  - alert: BackflowObjectsSkipped
    expr: max by (cluster, gittarget) (backflow_skipped_objects{job="backflow"}) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.gittarget }} skips {{ $value }} object(s).'
      description: A rule selects them, but they cannot be written. The GitTarget's status says why.
  - alert: BackflowPullRequestsHeldBack
    expr: max by (cluster, gittarget) (backflow_held_back_pull_requests{job="backflow"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.gittarget }} holds back {{ $value }} pull request(s).'
      description: It has 20 open ones. Merge or close some; backflow status lists them.
  - alert: BackflowRestoreFailing
    expr: |
      max by (cluster, fleetrestore) (backflow_restore_failing{job="backflow"}) > 0
        unless on (cluster) max by (cluster) (backflow_cluster_reachable{job="backflow"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The FleetRestore {{ $labels.fleetrestore }} fails on {{ $labels.cluster }}.
      description: The cluster may not be ready to take over. The FleetRestore's status says why.
  - alert: BackflowStandbyBehind
    # One failure stops all other clusters of a FleetRestore, so they are one alert.
    expr: |
      max by (fleetrestore) (
        backflow_restore_lag_seconds{job="backflow"} unless backflow_restore_failing{job="backflow"} > 0
      ) > 600
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Clusters of the FleetRestore {{ $labels.fleetrestore }} are up to {{ $value | humanizeDuration }} behind.
      description: Another cluster may have stopped the rollout. The FleetRestore's status names them.
  - alert: BackflowPolicyCheckNotRunning
    expr: |
      max by (policycheck) (backflow_policy_stalled{job="backflow"}) > 0
        or max by (policycheck) (backflow_policy_targets{job="backflow", state="selected"})
          > max by (policycheck) (backflow_policy_targets{job="backflow", state="checked"})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The PolicyCheck {{ $labels.policycheck }} does not run every check on every target.
      description: New findings may go unnoticed. Its conditions say why.
  - alert: BackflowPolicyResultsUnknown
    # A check that cannot run at all has its own alert.
    expr: |
      sum by (policycheck) (max by (policycheck, check) (backflow_policy_results{job="backflow", result="unknown"})) > 0
        unless max by (policycheck) (backflow_policy_stalled{job="backflow"}) > 0
    for: 30m
    labels: {severity: info}
    annotations:
      summary: The PolicyCheck {{ $labels.policycheck }} has {{ $value }} unknown result(s).
      description: Some objects or files could not be judged. Its Reports list them with the result error.
  - alert: BackflowHandEditsNotRecorded
    expr: sum by (cluster, gittarget) (max by (cluster, gittarget, reason) (backflow_unrecorded_edits{job="backflow"})) > 0
    for: 5m
    labels: {severity: info}
    annotations:
      summary: '{{ $value }} hand edit(s) on {{ $labels.cluster }} are neither in Git nor in a pull request.'
      description: The applier may revert them. status.unrecorded of {{ $labels.gittarget }} names them, and says why.
  - alert: BackflowAuthorsUnresolved
    expr: |
      sum(rate(backflow_attributions_total{job="backflow", result="unresolved"}[15m]))
        / sum(rate(backflow_attributions_total{job="backflow"}[15m])) > 0.5
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value | humanizePercentage }} of changes have no author.'
      description: Admission requests or audit events are missing. Check each ClusterProvider's status.lastAdmissionTime or status.lastAuditEventTime, and Valkey.

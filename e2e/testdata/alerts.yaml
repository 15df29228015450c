# For promtool test rules.
rule_files: [../../charts/backflow/files/alerts.yaml]
tests:
- name: a healthy hub, with one replica down and some conflicts
  interval: 1m
  input_series:
  - {series: 'up{job="backflow", pod="a"}', values: 1x60}
  - {series: 'up{job="backflow", pod="b"}', values: 0x60}
  - {series: 'backflow_cluster_reachable{job="backflow", cluster="east"}', values: 1x60}
  - {series: 'backflow_target_ready{job="backflow", cluster="east", gittarget="team/east"}', values: 1x60}
  - {series: 'backflow_oldest_pending_change_seconds{job="backflow", cluster="east", gittarget="team/east"}', values: 5x60}
  - {series: 'backflow_streams{job="backflow", cluster="east", gittarget="team/east", state="ready"}', values: 3x60}
  - {series: 'backflow_streams{job="backflow", cluster="east", gittarget="team/east", state="blocked"}', values: 0x60}
  - {series: 'backflow_skipped_objects{job="backflow", cluster="east", gittarget="team/east"}', values: 0x60}
  - {series: 'backflow_held_back_pull_requests{job="backflow", cluster="east", gittarget="team/east"}', values: 0x60}
  - {series: 'backflow_pushes_total{job="backflow", result="conflict"}', values: 0+5x60}
  - {series: 'backflow_pushes_total{job="backflow", result="failure"}', values: 0x40 1x20}
  - {series: 'backflow_attributions_total{job="backflow", result="resolved"}', values: 0+9x60}
  - {series: 'backflow_attributions_total{job="backflow", result="unresolved"}', values: 0+1x60}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

- name: each fault gives one alert
  interval: 1m
  input_series:
  - {series: 'backflow_cluster_reachable{job="backflow", cluster="east"}', values: 1x60}
  - {series: 'backflow_cluster_reachable{job="backflow", cluster="dead", pod="a"}', values: 0x60}
  - {series: 'backflow_cluster_reachable{job="backflow", cluster="dead", pod="b"}', values: 0x60}
  - {series: 'backflow_target_ready{job="backflow", cluster="dead", gittarget="team/dead"}', values: 0x60}
  - {series: 'backflow_streams{job="backflow", cluster="dead", gittarget="team/dead", state="blocked"}', values: 1x60}
  - {series: 'backflow_target_ready{job="backflow", cluster="east", gittarget="team/a"}', values: 0x60}
  - {series: 'backflow_streams{job="backflow", cluster="east", gittarget="team/b", state="blocked"}', values: 1x60}
  - {series: 'backflow_skipped_objects{job="backflow", cluster="east", gittarget="team/c"}', values: 2x60}
  - {series: 'backflow_oldest_pending_change_seconds{job="backflow", cluster="east", gittarget="team/d"}', values: 0+60x60}
  - {series: 'backflow_held_back_pull_requests{job="backflow", cluster="east", gittarget="team/e"}', values: 1x60}
  - {series: 'backflow_target_ready{job="backflow", cluster="east", gittarget="team/e"}', values: 0x60}
  - {series: 'backflow_unrecorded_edits{job="backflow", cluster="east", gittarget="team/f", reason="Conflict"}', values: 1x60}
  - {series: 'backflow_unrecorded_edits{job="backflow", cluster="east", gittarget="team/f", reason="NoFile"}', values: 1x60}
  - {series: 'backflow_fenced{job="backflow", instance="b"}', values: 1x60}
  - {series: 'backflow_pushes_total{job="backflow", result="failure"}', values: 0+1x60}
  - {series: 'backflow_attributions_total{job="backflow", result="unresolved"}', values: 0+1x60}
  promql_expr_test:
  - expr: count by (alertname, cluster, gittarget) (ALERTS{alertstate="firing"})
    eval_time: 1h
    exp_samples:
    - {labels: '{alertname="BackflowDown"}', value: 1}
    - {labels: '{alertname="BackflowClusterUnreachable", cluster="dead"}', value: 1}
    - {labels: '{alertname="BackflowTargetNotReady", cluster="east", gittarget="team/a"}', value: 1}
    - {labels: '{alertname="BackflowStreamsBlocked", cluster="east", gittarget="team/b"}', value: 1}
    - {labels: '{alertname="BackflowObjectsSkipped", cluster="east", gittarget="team/c"}', value: 1}
    - {labels: '{alertname="BackflowChangesStuck", cluster="east", gittarget="team/d"}', value: 1}
    - {labels: '{alertname="BackflowPullRequestsHeldBack", cluster="east", gittarget="team/e"}', value: 1}
    - {labels: '{alertname="BackflowHandEditsNotRecorded", cluster="east", gittarget="team/f"}', value: 1}
    - {labels: '{alertname="BackflowReplicaFenced"}', value: 1}
    - {labels: '{alertname="BackflowPushesFailing"}', value: 1}
    - {labels: '{alertname="BackflowAuthorsUnresolved"}', value: 1}

- name: a failing standby is one alert, and so are all that it stops
  interval: 1m
  input_series:
  - {series: 'up{job="backflow"}', values: 1x60}
  - {series: 'backflow_restore_failing{job="backflow", fleetrestore="base", cluster="a"}', values: 1x60}
  - {series: 'backflow_restore_lag_seconds{job="backflow", fleetrestore="base", cluster="a"}', values: 0+60x60}
  - {series: 'backflow_restore_failing{job="backflow", fleetrestore="base", cluster="b"}', values: 0x60}
  - {series: 'backflow_restore_lag_seconds{job="backflow", fleetrestore="base", cluster="b"}', values: 0+60x60}
  - {series: 'backflow_restore_lag_seconds{job="backflow", fleetrestore="base", cluster="c"}', values: 0+60x60}
  - {series: 'backflow_restore_failing{job="backflow", fleetrestore="spare", cluster="dead"}', values: 1x60}
  - {series: 'backflow_restore_lag_seconds{job="backflow", fleetrestore="spare", cluster="dead"}', values: 0+60x60}
  - {series: 'backflow_cluster_reachable{job="backflow", cluster="dead"}', values: 0x60}
  promql_expr_test:
  - expr: count by (alertname, cluster, fleetrestore) (ALERTS{alertstate="firing"})
    eval_time: 1h
    exp_samples:
    - {labels: '{alertname="BackflowClusterUnreachable", cluster="dead"}', value: 1}
    - {labels: '{alertname="BackflowRestoreFailing", cluster="a", fleetrestore="base"}', value: 1}
    - {labels: '{alertname="BackflowStandbyBehind", fleetrestore="base"}', value: 1}

- name: a PolicyCheck that cannot run is one alert, and findings are none
  interval: 1m
  input_series:
  - {series: 'up{job="backflow"}', values: 1x60}
  - {series: 'backflow_policy_stalled{job="backflow", policycheck="a/broken"}', values: 1x60}
  - {series: 'backflow_policy_results{job="backflow", policycheck="a/broken", check="policyRef", result="unknown"}', values: 1x60}
  - {series: 'backflow_policy_targets{job="backflow", policycheck="a/partial", state="selected"}', values: 3x60}
  - {series: 'backflow_policy_targets{job="backflow", policycheck="a/partial", state="checked"}', values: 2x60}
  - {series: 'backflow_policy_stalled{job="backflow", policycheck="a/unsure"}', values: 0x60}
  - {series: 'backflow_policy_results{job="backflow", policycheck="a/unsure", check="files", result="unknown"}', values: 2x60}
  - {series: 'backflow_policy_stalled{job="backflow", policycheck="a/fine"}', values: 0x60}
  - {series: 'backflow_policy_targets{job="backflow", policycheck="a/fine", state="selected"}', values: 3x60}
  - {series: 'backflow_policy_targets{job="backflow", policycheck="a/fine", state="checked"}', values: 3x60}
  - {series: 'backflow_policy_results{job="backflow", policycheck="a/fine", check="images", result="finding"}', values: 9x60}
  promql_expr_test:
  - expr: count by (alertname, policycheck) (ALERTS{alertstate="firing"})
    eval_time: 1h
    exp_samples:
    - {labels: '{alertname="BackflowPolicyCheckNotRunning", policycheck="a/broken"}', value: 1}
    - {labels: '{alertname="BackflowPolicyCheckNotRunning", policycheck="a/partial"}', value: 1}
    - {labels: '{alertname="BackflowPolicyResultsUnknown", policycheck="a/unsure"}', value: 1}

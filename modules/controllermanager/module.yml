description: The Kubernetes controller manager
revision: 2
endpoints:
  metrics:
    component: kube-controller-manager
    port: 10257
    signature: [node_collector_*, running_managed_controllers, garbagecollector_controller_*]
    # What _meta/controllers.yml gives rise to.
    wait_for:
      job_controller_job_pods_finished_total:
      job_controller_jobs_finished_total: {since: 1.26}
      horizontal_pod_autoscaler_controller_reconciliations_total: {since: 1.27}
      pv_collector_bound_pvc_count:
      volume_operation_total_seconds:
    labels: {code, host, method, name, verb, zone}
    shared: [process_*, rest_client_*, workqueue_*, leader_election_master_status]
    families:
      node_collector_evictions_total: {type: counter, stability: stable, labels: [zone],
        field: node.collector.eviction.count, description: Node evictions since the controller started}
      node_collector_unhealthy_nodes_in_zone: {type: gauge, stability: alpha, labels: [zone],
        field: node.collector.unhealthy.count, description: Nodes that are not ready}
      node_collector_zone_health: {type: gauge, stability: alpha, labels: [zone],
        field: node.collector.health.pct, description: Percentage of nodes that are healthy}
      node_collector_zone_size: {type: gauge, stability: alpha, labels: [zone],
        field: node.collector.count, description: Registered nodes}

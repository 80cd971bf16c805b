description: The Kubernetes scheduler
revision: 3
endpoints:
  metrics:
    component: kube-scheduler
    port: 10259
    signature: [scheduler_*]
    # The first is sampled, and the second is recorded only while a pod is being scheduled.
    wait_for: {scheduler_plugin_execution_duration_seconds, scheduler_inflight_events: {since: 1.32}}
    labels: {code, event, host, method, name, profile, queue, result, verb}
    shared: [process_*, rest_client_*, workqueue_*, leader_election_master_status]
    families:
      scheduler_pending_pods: {type: gauge, stability: stable, labels: [queue],
        field: scheduling.pending.pods.count, description: Pods that wait to be scheduled}
      scheduler_preemption_victims: {type: histogram, stability: stable,
        field: scheduling.preemption.victims, description: Pods evicted by each preemption}
      scheduler_preemption_attempts_total: {type: counter, stability: stable,
        field: scheduling.preemption.attempts.count, description: Attempts at preemption}
      scheduler_scheduling_attempt_duration_seconds: {type: histogram, stability: stable, labels: [profile, result],
        scale: 1e6, field: scheduling.attempts.duration.us, description: Time taken to choose a node and bind a pod}

  resources:
    component: kube-scheduler
    port: 10259
    path: /metrics/resources
    build_info: false
    signature: [kube_pod_resource_request, kube_pod_resource_limit]
    wait_for: {kube_pod_resource_request, kube_pod_resource_limit}
    labels:
      namespace:
      pod: {field: pod.name}
      node: {field: node.name, key: false}
      priority: {field: pod.priority, key: false}
      scheduler: {field: name, key: false}
      resource: {field: resource.name}
      unit: {field: resource.unit, key: false}
    families:
      kube_pod_resource_request: {type: gauge, stability: stable, promoted: 1.27, optional: true,
        labels: [namespace, pod, priority, resource, scheduler],
        field: resource.request, description: What a pod requests of a resource}
      kube_pod_resource_limit: {type: gauge, stability: stable, promoted: 1.27, optional: true,
        labels: [namespace, pod, priority, resource, scheduler],
        field: resource.limit, description: The limit of a pod on a resource}

description: The kubelet, and the resource usage that it reports
revision: 4
endpoints:
  metrics:
    component: kubelet
    port: 10250
    signature: [kubelet_*]
    declares:  # They need rotateCertificates or serverTLSBootstrap.
      kubelet_certificate_manager_client_expiration_renew_errors: {needs_flag: true}
      kubelet_certificate_manager_client_ttl_seconds: {needs_flag: true}
      kubelet_certificate_manager_server_rotation_seconds: {needs_flag: true}
      kubelet_certificate_manager_server_ttl_seconds: {needs_flag: true}
      kubelet_server_expiration_renew_errors: {needs_flag: true}
    declares_checked_until: 1.36
    http_labels: ["!kubelet_started_*{code}"]  # Those are the kubelet's own names of errors.
    name_labels: ["kubelet_http_*{path}"]  # Whatever its clients have asked for.
    # The workload has a pod that fails to start, one that mounts a claim, and one that is evicted.
    wait_for:
      kubelet_started_containers_errors_total:
      kubelet_runtime_operations_errors_total:
      kubelet_volume_stats_used_bytes:
      kubelet_evictions:
    labels:
      code:
      host:
      method:
      verb:
      container_state: {field: container.state}
      container_type: {field: container.type}
      operation_type: {field: operation}
    shared: [process_*, rest_client_*]
    families:
      kubelet_running_pods: {type: gauge, stability: alpha,
        field: pods.running.count, description: Pods that have a running sandbox}
      kubelet_running_containers: {type: gauge, stability: alpha, labels: [container_state],
        field: containers.running.count, description: Containers in each state}
      kubelet_started_pods_total: {type: counter, stability: alpha,
        field: pods.started.count, description: Pods started}
      kubelet_started_containers_total: {type: counter, stability: alpha, labels: [container_type],
        field: containers.started.count, description: Containers started}
      kubelet_pod_start_duration_seconds: {type: histogram, stability: alpha, scale: 1e6,
        field: pod.start.duration.us, description: Time from first seeing a pod until it starts to run}
      kubelet_pod_worker_duration_seconds: {type: histogram, stability: alpha, labels: [operation_type], scale: 1e6,
        field: pod.worker.duration.us, description: Time taken to sync one pod}
      kubelet_pleg_relist_duration_seconds: {type: histogram, stability: alpha, scale: 1e6,
        field: pleg.relist.duration.us, description: Time that the pod lifecycle event generator takes to list pods}
      kubelet_cgroup_manager_duration_seconds: {type: histogram, stability: alpha, labels: [operation_type], scale: 1e6,
        field: cgroup.manager.duration.us, description: Time taken by operations on cgroups}
      # Its bounds grow by 2.5 from 5 ms, so even nanoseconds would put a dot in a bucket's key.
      kubelet_runtime_operations_duration_seconds: {type: histogram, stability: alpha, labels: [operation_type],
        scale: 1e12, field: runtime.operations.duration.ps, description: Time taken by calls to the container runtime}
      kubelet_runtime_operations_total: {type: counter, stability: alpha, labels: [operation_type],
        field: runtime.operations.count, description: Calls to the container runtime}
      kubelet_runtime_operations_errors_total: {type: counter, stability: alpha, labels: [operation_type],
        optional: true, field: runtime.operations.errors.count, description: Calls to the container runtime that failed}

  resource:
    component: kubelet
    port: 10250
    path: /metrics/resource
    build_info: false
    signature: [node_cpu_usage_seconds_total, node_memory_working_set_bytes]
    declares:  # Before, it was 0 for every container of which the runtime gave no swap figures.
      container_swap_limit_bytes: {since: 1.36, only_with: a container whose cgroup limits its swap}
    declares_checked_until: 1.36
    labels:
      namespace:
      pod: {field: pod.name}
      container: {field: container.name}
    families:
      node_cpu_usage_seconds_total: {type: counter, stability: stable, promoted: 1.29, scale: 1e9,
        field: cpu.usage.core.ns, description: CPU time used since the start}
      node_memory_working_set_bytes: {type: gauge, stability: stable, promoted: 1.29,
        field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      pod_cpu_usage_seconds_total: {type: counter, stability: stable, promoted: 1.29, scale: 1e9,
        labels: [namespace, pod], field: cpu.usage.core.ns, description: CPU time used since the start}
      pod_memory_working_set_bytes: {type: gauge, stability: stable, promoted: 1.29,
        labels: [namespace, pod], field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      container_cpu_usage_seconds_total: {type: counter, stability: stable, promoted: 1.29, scale: 1e9,
        labels: [namespace, pod, container], field: cpu.usage.core.ns, description: CPU time used since the start}
      container_memory_working_set_bytes: {type: gauge, stability: stable, promoted: 1.29,
        labels: [namespace, pod, container], field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      container_start_time_seconds: {type: gauge, stability: stable, promoted: 1.29,
        labels: [namespace, pod, container], field: started.sec, description: Start in seconds since the epoch}

  # A family is the path of a number under the node, a pod or a container. fixturegen computes the `rate` ones.
  summary:
    component: kubelet
    port: 10250
    path: /stats/summary
    format: summary
    build_info: false
    labels:
      node: {field: node.name}
      namespace:
      pod: {field: pod.name}
      container: {field: container.name}
    families:
      node.cpu.usageNanoCores: {type: gauge, labels: [node],
        field: cpu.usage.nanocores, description: The kubelet's own CPU rate}
      node.cpu.usageCoreNanoSeconds: {type: counter, labels: [node],
        field: cpu.usage.core.ns, description: CPU time used since the start}
      node.rate.nanoCores: {type: gauge, labels: [node],
        field: cpu.rate.nanocores, description: CPU rate computed from the counters}
      node.rate.windowSeconds: {type: gauge, labels: [node],
        field: cpu.rate.window.sec, description: The time that the computed rate spans}
      node.memory.workingSetBytes: {type: gauge, labels: [node],
        field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      node.memory.usageBytes: {type: gauge, labels: [node],
        field: memory.usage.bytes, description: Memory in use with caches}
      node.memory.rssBytes: {type: gauge, labels: [node],
        field: memory.rss.bytes, description: Anonymous and swap cache memory}
      node.memory.pageFaults: {type: counter, labels: [node],
        field: memory.pagefaults, description: Page faults}
      node.memory.majorPageFaults: {type: counter, labels: [node],
        field: memory.majorpagefaults, description: Page faults that read the disk}
      node.memory.availableBytes: {type: gauge, labels: [node],
        field: memory.available.bytes, description: Memory left beyond the working set}

      pod.cpu.usageNanoCores: {type: gauge, labels: [node, namespace, pod],
        field: cpu.usage.nanocores, description: The kubelet's own CPU rate}
      pod.cpu.usageCoreNanoSeconds: {type: counter, labels: [node, namespace, pod],
        field: cpu.usage.core.ns, description: CPU time used since the start}
      pod.rate.nanoCores: {type: gauge, labels: [node, namespace, pod],
        field: cpu.rate.nanocores, description: CPU rate computed from the counters}
      pod.rate.windowSeconds: {type: gauge, labels: [node, namespace, pod],
        field: cpu.rate.window.sec, description: The time that the computed rate spans}
      pod.memory.workingSetBytes: {type: gauge, labels: [node, namespace, pod],
        field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      pod.memory.usageBytes: {type: gauge, labels: [node, namespace, pod],
        field: memory.usage.bytes, description: Memory in use with caches}
      pod.memory.rssBytes: {type: gauge, labels: [node, namespace, pod],
        field: memory.rss.bytes, description: Anonymous and swap cache memory}
      pod.memory.pageFaults: {type: counter, labels: [node, namespace, pod],
        field: memory.pagefaults, description: Page faults}
      pod.memory.majorPageFaults: {type: counter, labels: [node, namespace, pod],
        field: memory.majorpagefaults, description: Page faults that read the disk}

      container.cpu.usageNanoCores: {type: gauge, labels: [node, namespace, pod, container],
        field: cpu.usage.nanocores, description: The kubelet's own CPU rate}
      container.cpu.usageCoreNanoSeconds: {type: counter, labels: [node, namespace, pod, container],
        field: cpu.usage.core.ns, description: CPU time used since the start}
      container.rate.nanoCores: {type: gauge, labels: [node, namespace, pod, container],
        field: cpu.rate.nanocores, description: CPU rate computed from the counters}
      container.rate.windowSeconds: {type: gauge, labels: [node, namespace, pod, container],
        field: cpu.rate.window.sec, description: The time that the computed rate spans}
      container.memory.workingSetBytes: {type: gauge, labels: [node, namespace, pod, container],
        field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      container.memory.usageBytes: {type: gauge, labels: [node, namespace, pod, container],
        field: memory.usage.bytes, description: Memory in use with caches}
      container.memory.rssBytes: {type: gauge, labels: [node, namespace, pod, container],
        field: memory.rss.bytes, description: Anonymous and swap cache memory}
      container.memory.pageFaults: {type: counter, labels: [node, namespace, pod, container],
        field: memory.pagefaults, description: Page faults}
      container.memory.majorPageFaults: {type: counter, labels: [node, namespace, pod, container],
        field: memory.majorpagefaults, description: Page faults that read the disk}

  # The families of these two are optional, as a node may have no probe, and no one may have asked for its health.
  probes:
    component: kubelet
    port: 10250
    path: /metrics/probes
    build_info: false
    signature: [prober_*]
    wait_for: {prober_probe_total, prober_probe_duration_seconds: {since: 1.25}}
    labels:
      namespace:
      pod: {field: pod.name}
      pod_uid: {field: pod.uid, key: false}
      container: {field: container.name}
      probe_type: {field: probe.type}
      result: {field: probe.result}
    families:
      prober_probe_total: {type: counter, stability: alpha, optional: true, changes: {1.34: {stability: beta}},
        labels: [namespace, pod, container, probe_type, result], field: probe.count, description: Probes by their result}
      prober_probe_duration_seconds: {type: histogram, stability: alpha, since: 1.25, optional: true, scale: 1e6,
        labels: [namespace, pod, container, probe_type], field: probe.duration.us, description: Time taken by a probe}

  slis:
    component: kubelet
    port: 10250
    path: /metrics/slis
    build_info: false
    signature: [kubernetes_healthcheck*]
    wait_for: {kubernetes_healthcheck: {since: 1.27}}
    labels:
      name: {field: healthcheck.name}
      type: {field: healthcheck.type}
      status: {field: healthcheck.status}
    families:
      kubernetes_healthcheck: {type: boolean, stability: stable, promoted: 1.29, since: 1.27, optional: true,
        labels: [name, type], field: healthcheck.passed, description: Whether the health check last passed}
      kubernetes_healthchecks_total: {type: counter, stability: stable, promoted: 1.29, since: 1.27, optional: true,
        labels: [name, status, type], field: healthcheck.count, description: Health checks by their result}

description: The resource usage of each cgroup, as the kubelet's cAdvisor reports it
revision: 2
endpoints:
  metrics:
    component: kubelet
    port: 10250
    path: /metrics/cadvisor
    build_info: false
    signature: [cadvisor_version_info]
    # cAdvisor can fall behind the containers that start. That of 1.36 has served none of the workload's.
    wait_for: {'container_cpu_cfs_throttled_periods_total{pod="spinner"}'}
    declares:
      # These are made anew at each scrape.
      container_spec_memory_limit_bytes: {}
      container_spec_memory_reservation_limit_bytes: {}
      container_spec_memory_swap_limit_bytes: {}
      # 1.34 and 1.35 serve these on any kernel, with the value 0 if it has no such figures.
      container_pressure_cpu_stalled_seconds_total: &pressure
        {since: 1.33, only_with: a kernel that gives pressure figures and the feature gate KubeletPSI}
      container_pressure_cpu_waiting_seconds_total: *pressure
      container_pressure_io_stalled_seconds_total: *pressure
      container_pressure_io_waiting_seconds_total: *pressure
      container_pressure_memory_stalled_seconds_total: *pressure
      container_pressure_memory_waiting_seconds_total: *pressure
    declares_checked_until: 1.36
    labels:
      id: {field: cgroup.path}
      interface: {field: network.interface}
      namespace: {key: false}
      pod: {field: pod.name, key: false}
      container: {field: container.name, key: false}
      image: {field: container.image, key: false}
    families:
      container_cpu_usage_seconds_total: {type: counter, labels: [id, namespace, pod, container], scale: 1e9,
        field: cpu.usage.core.ns, description: CPU time used since the start}
      container_cpu_user_seconds_total: {type: counter, labels: [id], scale: 1e9,
        field: cpu.user.ns, description: CPU time used outside the kernel}
      container_cpu_system_seconds_total: {type: counter, labels: [id], scale: 1e9,
        field: cpu.system.ns, description: CPU time used in the kernel}
      # These three need a container with a CPU limit.
      container_cpu_cfs_periods_total: {type: counter, labels: [id], optional: true,
        field: cpu.periods.count, description: Periods in which a CPU limit applied}
      container_cpu_cfs_throttled_periods_total: {type: counter, labels: [id], optional: true,
        field: cpu.throttled.periods.count, description: Periods in which the CPU limit was reached}
      container_cpu_cfs_throttled_seconds_total: {type: counter, labels: [id], scale: 1e9, optional: true,
        field: cpu.throttled.ns, description: Time held back by the CPU limit}
      container_memory_usage_bytes: {type: gauge, labels: [id],
        field: memory.usage.bytes, description: Memory in use with caches}
      container_memory_working_set_bytes: {type: gauge, labels: [id],
        field: memory.workingset.bytes, description: Memory that cannot be reclaimed}
      container_memory_rss: {type: gauge, labels: [id],
        field: memory.rss.bytes, description: Anonymous and swap cache memory}
      container_oom_events_total: {type: counter, labels: [id],
        field: memory.oom.count, description: Times that memory ran out}
      container_network_receive_bytes_total: {type: counter, labels: [id, interface],
        field: network.rx.bytes, description: Bytes received}
      container_network_transmit_bytes_total: {type: counter, labels: [id, interface],
        field: network.tx.bytes, description: Bytes sent}
      container_start_time_seconds: {type: gauge, labels: [id],
        field: started.sec, description: Start in seconds since the epoch}

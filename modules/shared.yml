# Families that several components serve alike. An endpoint takes them with `shared: [process_*]`.
revision: 3
# The labels whose values are the names of things, which every cluster has its own of.
name_labels: [pod, node, nodename, host, hostname, instance, namespace, container, image, uid, uuid, id, ip, address, url,
  device, interface, mountpoint, volume, persistentvolume, persistentvolumeclaim, hash, commit, revision,
  "*_name", "*_namespace", "*_id", "*_ip", "*_ips", "*_uid", "*_uuid", "*_hash", "*_commit", "image_*",
  "label_*", "annotation_*", "container_label_*"]
# The labels whose values HTTP sets. A release does not rename those, so one that is missing did not occur.
http_labels: [code, method, verb]
families:
  process_cpu_seconds_total: {type: counter, stability: stable, field: process.cpu.sec,
    description: User and system CPU time used in seconds}
  process_resident_memory_bytes: {type: gauge, stability: stable, field: process.memory.resident.bytes,
    description: Resident memory}
  process_virtual_memory_bytes: {type: gauge, stability: stable, field: process.memory.virtual.bytes,
    description: Virtual memory}
  process_open_fds: {type: gauge, stability: stable, field: process.fds.open.count,
    description: Open file descriptors}
  process_max_fds: {type: gauge, stability: stable, field: process.fds.max.count,
    description: Limit on open file descriptors}
  process_start_time_seconds: {type: gauge, stability: stable, field: process.started.sec,
    description: Start of the process in seconds since the epoch}

  rest_client_requests_total: {type: counter, stability: alpha, labels: [code, host, method],
    field: client.request.count, description: Requests sent to the API server}
  rest_client_request_duration_seconds: {type: histogram, stability: alpha, labels: [host, verb], scale: 1e6,
    field: client.request.duration.us, description: Latency of requests to the API server}
  rest_client_request_size_bytes: {type: histogram, stability: alpha, labels: [host, verb],
    field: client.request.size.bytes, description: Size of requests to the API server}
  rest_client_response_size_bytes: {type: histogram, stability: alpha, labels: [host, verb],
    field: client.response.size.bytes, description: Size of replies from the API server}

  workqueue_adds_total: {type: counter, stability: alpha, labels: [name],
    field: workqueue.adds.count, description: Items added to the queue,
    changes: {1.36: {stability: beta}}}
  workqueue_depth: {type: gauge, stability: alpha, labels: [name],
    field: workqueue.depth.count, description: Items now in the queue,
    changes: {1.36: {stability: beta}}}
  workqueue_retries_total: {type: counter, stability: alpha, labels: [name],
    field: workqueue.retries.count, description: Items put back for another try,
    changes: {1.36: {stability: beta}}}
  workqueue_longest_running_processor_seconds: {type: gauge, stability: alpha, labels: [name],
    field: workqueue.longestrunning.sec, description: Age of the oldest work in progress,
    changes: {1.36: {stability: beta}}}
  workqueue_unfinished_work_seconds: {type: gauge, stability: alpha, labels: [name],
    field: workqueue.unfinished.sec, description: Summed age of all work in progress,
    changes: {1.36: {stability: beta}}}
  # Its bounds start at 10 ns, so any larger unit would put a dot in a bucket's key.
  workqueue_work_duration_seconds: {type: histogram, stability: alpha, labels: [name], scale: 1e9, extension: true,
    field: workqueue.work.duration.ns, description: Time taken to process an item,
    changes: {1.36: {stability: beta}}}

  leader_election_master_status: {type: boolean, stability: alpha, labels: [name],
    field: leader.is_master, description: Whether this process holds the lease}

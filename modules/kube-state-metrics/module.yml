revision: 3
description: The state of Kubernetes objects, as kube-state-metrics reports it
optional: true
endpoints:
  metrics:
    component: kube-state-metrics
    manifests: manifests.yml
    target: service/kube-state-metrics
    port: 8080
    scheme: http
    signature: [kube_*_info, kube_*_created, kube_*_labels]
    # It describes the user's objects. Only their states are words that a release may change.
    name_labels: ["kube_*{*}", "!phase", "!condition", "!status", "!type", "!resource", "!unit", "!constraint",
      "!access_mode", "!effect", "!owner_kind", "!created_by_kind", "!reclaim_policy", "!volume_binding_mode", "!qos_class",
      "!kube_*_status_reason{reason}", "kube_resourcequota{resource}"]
    # It serves its build info on another port, so its version is the tag of its image.
    version:
      kubernetes: {family: kube_node_info, label: kubelet_version}
      tags: &tags {1.24: v2.10.1, 1.28: v2.11.0, 1.29: v2.12.0, 1.30: v2.13.0, 1.31: v2.14.0, 1.32: v2.16.0,
        1.33: v2.17.0, 1.34: v2.18.0, 1.35: v2.19.1, 1.36: v2.20.0}
    # No metricset maps these. Common alerts read them.
    wait_for:
      kube_node_role: {}
      kube_node_spec_taint: {}
      kube_poddisruptionbudget_status_current_healthy: {}
      kube_statefulset_status_current_revision: {}
      kube_statefulset_status_update_revision: {}
    metricsets:
      state_container:
        description: The state of each container
        root_fields: container
        labels:
          pod: {field: ^pod.name}
          container: {field: name}
          namespace: {field: ^namespace}
          node: {field: ^node.name, key: false}
          container_id: {field: id, key: false}
          image: {key: false}
        families:
          kube_pod_info: {type: gauge, read: info, labels: [pod, namespace]}
          kube_pod_container_info: {type: gauge, read: info, constants: {type: container},
            labels: [pod, container, namespace]}
          kube_pod_container_resource_requests: {type: gauge, labels: [pod, container, namespace],
            by: {label: resource, fields: {cpu: cpu.request.cores, memory: memory.request.bytes}}}
          kube_pod_container_resource_limits: {type: gauge, labels: [pod, container, namespace], by: {label: resource,
            fields: {cpu: cpu.limit.cores, memory: memory.limit.bytes}}}
          kube_pod_container_status_ready: {type: gauge, read: boolean, field: status.ready,
            labels: [pod, container, namespace]}
          kube_pod_container_status_restarts_total: {type: counter, field: status.restarts,
            labels: [pod, container, namespace]}
          kube_pod_container_status_running: {type: gauge, read: keyword, keyword: running, field: status.phase,
            labels: [pod, container, namespace]}
          kube_pod_container_status_terminated: {type: gauge, read: keyword, keyword: terminated, field: status.phase,
            labels: [pod, container, namespace]}
          kube_pod_container_status_waiting: {type: gauge, read: keyword, keyword: waiting, field: status.phase,
            labels: [pod, container, namespace]}
          kube_pod_container_status_terminated_reason: {type: gauge, read: label, label: reason, field: status.reason,
            labels: [pod, container, namespace]}
          kube_pod_container_status_waiting_reason: {type: gauge, read: label, label: reason, field: status.reason,
            labels: [pod, container, namespace]}
          kube_pod_container_status_last_terminated_reason: {type: gauge, read: label, label: reason,
            field: status.last_terminated_reason, labels: [pod, container, namespace]}
          kube_pod_container_status_last_terminated_timestamp: {type: gauge, field: status.last_terminated_timestamp,
            labels: [pod, container, namespace], optional: true}
          kube_pod_container_status_last_terminated_exitcode: {type: gauge, field: status.last_terminated_exitcode,
            labels: [pod, container, namespace]}
          kube_pod_init_container_info: {type: gauge, read: info, constants: {type: init},
            labels: [pod, container, namespace]}
          kube_pod_init_container_resource_requests: {type: gauge, labels: [pod, container, namespace],
            by: {label: resource, fields: {cpu: cpu.request.cores, memory: memory.request.bytes}}}
          kube_pod_init_container_resource_limits: {type: gauge, labels: [pod, container, namespace],
            by: {label: resource, fields: {cpu: cpu.limit.cores, memory: memory.limit.bytes}}}
          kube_pod_init_container_status_ready: {type: gauge, read: boolean, field: status.ready,
            labels: [pod, container, namespace]}
          kube_pod_init_container_status_restarts_total: {type: counter, field: status.restarts,
            labels: [pod, container, namespace]}
          kube_pod_init_container_status_running: {type: gauge, read: keyword, keyword: running, field: status.phase,
            labels: [pod, container, namespace]}
          kube_pod_init_container_status_terminated: {type: gauge, read: keyword, keyword: terminated,
            field: status.phase, labels: [pod, container, namespace]}
          kube_pod_init_container_status_waiting: {type: gauge, read: keyword, keyword: waiting, field: status.phase,
            labels: [pod, container, namespace]}
          kube_pod_init_container_status_terminated_reason: {type: gauge, read: label, label: reason,
            field: status.reason, labels: [pod, container, namespace]}
          kube_pod_init_container_status_waiting_reason: {type: gauge, read: label, label: reason,
            field: status.reason, labels: [pod, container, namespace]}
          kube_pod_init_container_status_last_terminated_reason: {type: gauge, read: label, label: reason,
            field: status.last_terminated_reason, labels: [pod, container, namespace]}
          kube_pod_init_container_status_last_terminated_exitcode: {type: gauge,
            field: status.last_terminated_exitcode, labels: [pod, container, namespace], optional: true}

      state_cronjob:
        description: The state of each CronJob
        # Metricbeat makes these key labels. Only kube_cronjob_info has them, so it joins no event.
        blank_fields: [schedule, concurrency]
        labels:
          cronjob: {field: name}
          namespace: {field: ^namespace}
          schedule:
          concurrency_policy: {field: concurrency}
        families:
          kube_cronjob_info: {type: gauge, read: info, labels: [cronjob, namespace]}
          kube_cronjob_created: {type: gauge, field: created.sec, labels: [cronjob, namespace]}
          kube_cronjob_status_active: {type: gauge, field: active.count, labels: [cronjob, namespace]}
          kube_cronjob_status_last_schedule_time: {type: gauge, field: last_schedule.sec,
            labels: [cronjob, namespace]}
          kube_cronjob_next_schedule_time: {type: gauge, field: next_schedule.sec, labels: [cronjob, namespace]}
          kube_cronjob_spec_suspend: {type: gauge, read: boolean, field: is_suspended, labels: [cronjob, namespace]}
          kube_cronjob_spec_starting_deadline_seconds: {type: gauge, field: deadline.sec,
            labels: [cronjob, namespace]}

      state_daemonset:
        description: The state of each DaemonSet
        labels:
          daemonset: {field: name}
          namespace: {field: ^namespace}
        families:
          kube_daemonset_metadata_generation: {type: gauge, read: info, labels: [daemonset, namespace]}
          kube_daemonset_status_number_available: {type: gauge, field: replicas.available,
            labels: [daemonset, namespace]}
          kube_daemonset_status_desired_number_scheduled: {type: gauge, field: replicas.desired,
            labels: [daemonset, namespace]}
          kube_daemonset_status_number_ready: {type: gauge, field: replicas.ready, labels: [daemonset, namespace]}
          kube_daemonset_status_number_unavailable: {type: gauge, field: replicas.unavailable,
            labels: [daemonset, namespace]}

      state_deployment:
        description: The state of each Deployment
        labels:
          deployment: {field: name}
          namespace: {field: ^namespace}
        families:
          kube_deployment_metadata_generation: {type: gauge, read: info, labels: [deployment, namespace]}
          kube_deployment_status_replicas_updated: {type: gauge, field: replicas.updated,
            labels: [deployment, namespace]}
          kube_deployment_status_replicas_unavailable: {type: gauge, field: replicas.unavailable,
            labels: [deployment, namespace]}
          kube_deployment_status_replicas_available: {type: gauge, field: replicas.available,
            labels: [deployment, namespace]}
          kube_deployment_spec_replicas: {type: gauge, field: replicas.desired, labels: [deployment, namespace]}
          kube_deployment_status_condition: {type: gauge, read: label, label: status, labels: [deployment, namespace],
            by: {label: condition, fields: {Progressing: status.progressing, Available: status.available}}}
          kube_deployment_spec_paused: {type: gauge, read: boolean, field: paused, labels: [deployment, namespace]}

      state_horizontalpodautoscaler:
        description: The state of each HorizontalPodAutoscaler
        labels:
          horizontalpodautoscaler: {field: name}
          namespace: {field: ^namespace}
        families:
          kube_horizontalpodautoscaler_metadata_generation: {type: gauge, read: info,
            labels: [horizontalpodautoscaler, namespace]}
          kube_horizontalpodautoscaler_spec_max_replicas: {type: gauge, field: replicas.max,
            labels: [horizontalpodautoscaler, namespace]}
          kube_horizontalpodautoscaler_spec_min_replicas: {type: gauge, field: replicas.min,
            labels: [horizontalpodautoscaler, namespace]}
          kube_horizontalpodautoscaler_status_current_replicas: {type: gauge, field: replicas.current,
            labels: [horizontalpodautoscaler, namespace]}
          kube_horizontalpodautoscaler_status_desired_replicas: {type: gauge, field: replicas.desired,
            labels: [horizontalpodautoscaler, namespace]}
          kube_horizontalpodautoscaler_status_condition: {type: gauge, read: label, label: condition, lowercase: true,
            field: status.condition, labels: [horizontalpodautoscaler, namespace], last_wins: true}

      state_job:
        description: The state of each Job
        labels:
          job_name: {field: name}
          namespace: {field: ^namespace}
          owner_kind: {field: owner.kind, key: false}
          owner_name: {field: owner.name, key: false}
          owner_is_controller: {field: owner.is_controller, key: false}
        families:
          kube_job_owner: {type: gauge, read: info, labels: [job_name, namespace]}
          kube_job_status_active: {type: gauge, field: pods.active, labels: [job_name, namespace]}
          kube_job_status_failed: {type: gauge, field: pods.failed, labels: [job_name, namespace], last_wins: true}
          kube_job_status_succeeded: {type: gauge, field: pods.succeeded, labels: [job_name, namespace]}
          kube_job_spec_completions: {type: gauge, field: completions.desired, labels: [job_name, namespace]}
          kube_job_spec_parallelism: {type: gauge, field: parallelism.desired, labels: [job_name, namespace]}
          kube_job_created: {type: gauge, read: time, field: time.created, labels: [job_name, namespace]}
          kube_job_status_completion_time: {type: gauge, read: time, field: time.completed,
            labels: [job_name, namespace]}
          kube_job_complete: {type: gauge, read: label, label: condition, lowercase: true, field: status.complete,
            labels: [job_name, namespace]}
          kube_job_failed: {type: gauge, read: label, label: condition, lowercase: true, field: status.failed,
            labels: [job_name, namespace], last_wins: true}

      state_namespace:
        description: The state of each Namespace
        namespace: kubernetes.state_namespace
        labels:
          namespace: {field: ^namespace}
        families:
          kube_namespace_created: {type: gauge, field: created.sec, labels: [namespace]}
          kube_namespace_status_phase: {type: gauge, read: boolean, labels: [namespace], by: {label: phase,
            fields: {Active: status.active, Terminating: status.terminating}}}

      state_node:
        description: The state of each Node
        # Kubernetes no longer sets the first. Only a cloud or a network plugin sets the second.
        blank_fields: [status.out_of_disk, status.network_unavailable]
        labels:
          node: {field: name}
          kubelet_version: {field: kubelet.version, key: false}
        families:
          kube_node_info: {type: gauge, read: info, labels: [node]}
          kube_node_status_capacity: {type: gauge, labels: [node], by: {label: resource,
            fields: {pods: pod.capacity.total, cpu: cpu.capacity.cores, memory: memory.capacity.bytes}}}
          kube_node_status_allocatable: {type: gauge, labels: [node], by: {label: resource,
            fields: {pods: pod.allocatable.total, cpu: cpu.allocatable.cores, memory: memory.allocatable.bytes}}}
          kube_node_spec_unschedulable: {type: gauge, read: boolean, field: status.unschedulable, labels: [node]}
          kube_node_status_condition: {type: gauge, read: label, label: status, labels: [node], by: {label: condition,
            fields: {Ready: status.ready, MemoryPressure: status.memory_pressure, DiskPressure: status.disk_pressure,
            OutOfDisk: status.out_of_disk, PIDPressure: status.pid_pressure,
            NetworkUnavailable: status.network_unavailable}}}

      state_persistentvolume:
        description: The state of each PersistentVolume
        labels:
          persistentvolume: {field: name}
          storageclass: {field: storage_class, key: false}
        families:
          kube_persistentvolume_capacity_bytes: {type: gauge, field: capacity.bytes, labels: [persistentvolume]}
          kube_persistentvolume_status_phase: {type: gauge, read: label, label: phase, field: phase,
            labels: [persistentvolume]}
          kube_persistentvolume_labels: {type: gauge, read: info, other_labels: ^labels, strip_prefix: label_,
            labels: [persistentvolume]}
          kube_persistentvolume_info: {type: gauge, read: info, labels: [persistentvolume]}

      state_persistentvolumeclaim:
        description: The state of each PersistentVolumeClaim
        labels:
          namespace: {field: ^namespace}
          persistentvolumeclaim: {field: name}
          storageclass: {field: storage_class, key: false}
          volumename: {field: volume_name, key: false}
        families:
          kube_persistentvolumeclaim_access_mode: {type: gauge, read: label, label: access_mode, field: access_mode,
            labels: [namespace, persistentvolumeclaim]}
          kube_persistentvolumeclaim_created: {type: gauge, read: time, field: created,
            labels: [namespace, persistentvolumeclaim]}
          kube_persistentvolumeclaim_info: {type: gauge, read: info, labels: [namespace, persistentvolumeclaim]}
          kube_persistentvolumeclaim_labels: {type: gauge, read: info, other_labels: ^labels, strip_prefix: label_,
            labels: [namespace, persistentvolumeclaim]}
          kube_persistentvolumeclaim_resource_requests_storage_bytes: {type: gauge, field: request_storage.bytes,
            labels: [namespace, persistentvolumeclaim]}
          kube_persistentvolumeclaim_status_phase: {type: gauge, read: label, label: phase, field: phase,
            labels: [namespace, persistentvolumeclaim]}

      state_pod:
        description: The state of each Pod
        labels:
          pod: {field: name}
          namespace: {field: ^namespace}
          node: {field: ^node.name, key: false}
          pod_ip: {field: ip, key: false}
          host_ip: {key: false}
        families:
          kube_pod_info: {type: gauge, read: info, labels: [pod, namespace]}
          kube_pod_status_phase: {type: gauge, read: label, label: phase, lowercase: true, field: status.phase,
            labels: [pod, namespace]}
          kube_pod_status_ready: {type: gauge, read: label, label: condition, lowercase: true, field: status.ready,
            labels: [pod, namespace]}
          kube_pod_status_scheduled: {type: gauge, read: label, label: condition, lowercase: true,
            field: status.scheduled, labels: [pod, namespace]}
          kube_pod_status_reason: {type: gauge, read: label, label: reason, lowercase: true, field: status.reason,
            labels: [pod, namespace]}
          kube_pod_status_ready_time: {type: gauge, field: status.ready_time, labels: [pod, namespace]}

      state_replicaset:
        description: The state of each ReplicaSet
        labels:
          replicaset: {field: name}
          namespace: {field: ^namespace}
        families:
          kube_replicaset_metadata_generation: {type: gauge, read: info, labels: [replicaset, namespace]}
          kube_replicaset_status_fully_labeled_replicas: {type: gauge, field: replicas.labeled,
            labels: [replicaset, namespace]}
          kube_replicaset_status_observed_generation: {type: gauge, field: replicas.observed,
            labels: [replicaset, namespace]}
          kube_replicaset_status_ready_replicas: {type: gauge, field: replicas.ready, labels: [replicaset, namespace]}
          kube_replicaset_spec_replicas: {type: gauge, field: replicas.desired, labels: [replicaset, namespace]}
          kube_replicaset_status_replicas: {type: gauge, field: replicas.available, labels: [replicaset, namespace]}

      state_resourcequota:
        description: The state of each ResourceQuota
        root_fields: empty
        labels:
          namespace: {field: ^namespace}
          resourcequota: {field: name}
          resource:
          type:
        families:
          kube_resourcequota_created: {type: gauge, field: created.sec, labels: [namespace, resourcequota]}
          kube_resourcequota: {type: gauge, field: quota, labels: [namespace, resourcequota, resource, type]}

      state_service:
        description: The state of each Service
        # A Service with these would claim an address outside the cluster.
        blank_fields: [external_ip, load_balancer_ip, ingress_ip, ingress_hostname]
        labels:
          namespace: {field: ^namespace}
          service: {field: name}
          cluster_ip: {key: false}
          external_name: {key: false}
          external_ip: {key: false}
          load_balancer_ip: {key: false}
          type: {key: false}
          ip: {field: ingress_ip, key: false}
          hostname: {field: ingress_hostname, key: false}
        families:
          kube_service_info: {type: gauge, read: info, labels: [namespace, service]}
          kube_service_labels: {type: gauge, read: info, other_labels: ^labels, strip_prefix: label_,
            labels: [namespace, service]}
          kube_service_created: {type: gauge, read: time, field: created, labels: [namespace, service]}
          kube_service_spec_type: {type: gauge, read: info, labels: [namespace, service]}
          kube_service_spec_external_ip: {type: gauge, read: info, labels: [namespace, service]}
          kube_service_status_load_balancer_ingress: {type: gauge, read: info, labels: [namespace, service]}

      state_statefulset:
        description: The state of each StatefulSet
        labels:
          statefulset: {field: name}
          namespace: {field: ^namespace}
        families:
          kube_statefulset_created: {type: gauge, field: created, labels: [statefulset, namespace]}
          kube_statefulset_metadata_generation: {type: gauge, field: generation.desired,
            labels: [statefulset, namespace]}
          kube_statefulset_status_observed_generation: {type: gauge, field: generation.observed,
            labels: [statefulset, namespace]}
          kube_statefulset_replicas: {type: gauge, field: replicas.desired, labels: [statefulset, namespace]}
          kube_statefulset_status_replicas: {type: gauge, field: replicas.observed, labels: [statefulset, namespace]}
          kube_statefulset_status_replicas_ready: {type: gauge, field: replicas.ready,
            labels: [statefulset, namespace]}

      state_storageclass:
        description: The state of each StorageClass
        labels:
          storageclass: {field: name}
          provisioner: {key: false}
          reclaimPolicy: {field: reclaim_policy, key: false}
          reclaim_policy: {key: false}
          volumeBindingMode: {field: volume_binding_mode, key: false}
          volume_binding_mode: {key: false}
        families:
          kube_storageclass_info: {type: gauge, read: info, labels: [storageclass]}
          kube_storageclass_labels: {type: gauge, read: info, other_labels: ^labels, strip_prefix: label_,
            labels: [storageclass]}
          kube_storageclass_created: {type: gauge, read: time, field: created, labels: [storageclass]}

  # What it reports about itself.
  telemetry:
    component: kube-state-metrics
    manifests: manifests.yml
    target: deployment/kube-state-metrics
    port: 8081
    scheme: http
    signature: [kube_state_metrics_*]
    version: {family: kube_state_metrics_build_info, tags: *tags}
    wait_for: {kube_state_metrics_list_total}
    labels: {resource, result}
    shared: [process_*]
    families:
      # Unless the manifests prevent it, a newer one may get the objects through its watches, and make no list.
      kube_state_metrics_list_total: {type: counter, labels: [resource, result], optional: true,
        field: list.count, description: Requests to list a resource}
      kube_state_metrics_watch_total: {type: counter, labels: [resource, result],
        field: watch.count, description: Requests to watch a resource}
      kube_state_metrics_shard_ordinal: {type: gauge, field: shard.ordinal, description: The number of this shard}
      kube_state_metrics_total_shards: {type: gauge, field: shard.count, description: Shards among which objects are split}

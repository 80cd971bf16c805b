description: The Kubernetes API server
revision: 5
endpoints:
  metrics:
    component: kube-apiserver
    port: 6443
    # Every component serves some apiserver_ families, so no wider pattern will do.
    signature: [apiserver_request_total, apiserver_current_inflight_requests, etcd_request_duration_seconds]
    declares:  # It is made when a custom resource first has a conversion webhook.
      apiserver_crd_webhook_conversion_duration_seconds: {until: 1.27}
      apiserver_crd_conversion_webhook_duration_seconds: {since: 1.28}
    declares_checked_until: 1.36
    http_labels: ["!apiserver_request_body_size_bytes{verb}", "!apiserver_externaljwt_*{*}", "!konnectivity_*{code}"]
    wait_for:
      etcd_bookmark_counts: {until: 1.35}
      etcd_bookmark_total: {since: 1.36}
      watch_cache_capacity_increase_total: {since: 1.29}  # The same work does not make 1.25 serve it.
      apiserver_request_terminations_total:
      aggregator_unavailable_apiservice_total:
    labels:
      client: {field: request.client}
      code: {field: request.code}
      component: {field: request.component}
      contentType: {field: request.content_type}
      dry_run: {field: request.dry_run}
      group: {field: request.group}
      handler: {field: request.handler}
      host: {field: request.host}
      kind: {field: watch.events.kind}
      method: {field: request.method}
      # Metricbeat knows only the old spelling, so its mutating and read-only counts collide.
      requestKind: {field: request.kind}
      request_kind: {field: request.kind, extension: true}
      resource: {field: request.resource}
      scope: {field: request.scope}
      subresource: {field: request.subresource}
      verb: {field: request.verb}
      version: {field: request.version}
      major: {field: major.version, key: false}
      minor: {field: minor.version, key: false}
    shared:
      [process_cpu_seconds_total, process_*_memory_bytes, process_open_fds, process_start_time_seconds,
       rest_client_requests_total]
    families:
      kubernetes_build_info: {type: info, stability: alpha, labels: [major, minor],
        description: The version of the server, changes: {1.36: {stability: beta}}}
      apiserver_audit_event_total: {type: counter, stability: alpha,
        field: audit.event.count, description: Audit events sent to the backend}
      apiserver_audit_requests_rejected_total: {type: counter, stability: alpha,
        field: audit.rejected.count, description: Requests refused because auditing failed}
      apiserver_current_inflight_requests: {type: gauge, stability: stable, labels: [request_kind],
        field: request.current.count, description: Most requests in flight during the last second}
      apiserver_longrunning_gauge: {type: gauge, stability: alpha, until: 1.23,
        labels: [component, group, resource, scope, subresource, verb, version],
        field: request.longrunning.count, description: Open long-running requests such as watches}
      apiserver_longrunning_requests: {type: gauge, stability: stable, promoted: 1.25, since: 1.23, extension: true,
        renamed_from: apiserver_longrunning_gauge,
        labels: [component, group, resource, scope, subresource, verb, version],
        field: request.longrunning.count, description: Open long-running requests such as watches}
      apiserver_request_total: {type: counter, stability: stable,
        labels: [code, component, dry_run, group, resource, scope, subresource, verb, version],
        field: request.count, description: Requests served}
      apiserver_request_duration_seconds: {type: histogram, stability: stable, scale: 1e6,
        labels: [component, dry_run, group, resource, scope, subresource, verb, version],
        field: request.duration.us, description: Time taken to serve a request}
      apiserver_response_sizes: {type: histogram, stability: stable,
        labels: [component, group, resource, scope, subresource, verb, version],
        field: response.size.bytes, description: Size of replies}
      apiserver_storage_objects: {type: gauge, stability: stable, labels: [resource], until: 1.36,
        field: etcd.object.count, description: Objects in storage}
      # It replaces the one above. Three releases serve both, so it needs a field of its own.
      apiserver_resource_objects: {type: gauge, stability: alpha, labels: [group, resource], since: 1.34, extension: true,
        field: resource.objects.count, description: Objects in storage}
      apiserver_watch_events_sizes: {type: histogram, stability: alpha, labels: [group, kind, version],
        field: watch.events.size.bytes, description: Size of watch events,
        changes: {1.34: {labels: [group, resource, version]}, 1.37: {stability: beta}}}

  slis:
    component: kube-apiserver
    port: 6443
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

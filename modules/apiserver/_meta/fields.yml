# Generated from module.yml by `fixturegen verify --data`.
- name: "apiserver"
  type: group
  description: "The Kubernetes API server"
  release: ga
  fields:
    - name: "audit.event.count"
      type: long
      metric_type: counter
      description: "Audit events sent to the backend"
    - name: "audit.rejected.count"
      type: long
      metric_type: counter
      description: "Requests refused because auditing failed"
    - name: "client.request.count"
      type: long
      metric_type: counter
      description: "Requests sent to the API server"
    - name: "etcd.object.count"
      type: long
      metric_type: gauge
      description: "Objects in storage"
    - name: "healthcheck.count"
      type: long
      metric_type: counter
      description: "Health checks by their result"
    - name: "healthcheck.name"
      type: keyword
      dimension: true
      description: "The name label"
    - name: "healthcheck.passed"
      type: boolean
      description: "Whether the health check last passed"
    - name: "healthcheck.status"
      type: keyword
      dimension: true
      description: "The status label"
    - name: "healthcheck.type"
      type: keyword
      dimension: true
      description: "The type label"
    - name: "major.version"
      type: keyword
      description: "The major label"
    - name: "minor.version"
      type: keyword
      description: "The minor label"
    - name: "process.cpu.sec"
      type: long
      metric_type: counter
      description: "User and system CPU time used in seconds"
    - name: "process.fds.open.count"
      type: long
      metric_type: gauge
      description: "Open file descriptors"
    - name: "process.memory.resident.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Resident memory"
    - name: "process.memory.virtual.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Virtual memory"
    - name: "process.started.sec"
      type: double
      metric_type: gauge
      description: "Start of the process in seconds since the epoch"
    - name: "request.client"
      type: keyword
      dimension: true
      description: "The client label"
    - name: "request.code"
      type: keyword
      dimension: true
      description: "The code label"
    - name: "request.component"
      type: keyword
      dimension: true
      description: "The component label"
    - name: "request.content_type"
      type: keyword
      dimension: true
      description: "The contentType label"
    - name: "request.count"
      type: long
      metric_type: counter
      description: "Requests served"
    - name: "request.current.count"
      type: long
      metric_type: gauge
      description: "Most requests in flight during the last second"
    - name: "request.dry_run"
      type: keyword
      dimension: true
      description: "The dry_run label"
    - name: "request.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to serve a request, by bucket"
    - name: "request.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to serve a request, number of observations"
    - name: "request.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to serve a request, summed"
    - name: "request.group"
      type: keyword
      dimension: true
      description: "The group label"
    - name: "request.handler"
      type: keyword
      dimension: true
      description: "The handler label"
    - name: "request.host"
      type: keyword
      dimension: true
      description: "The host label"
    - name: "request.kind"
      type: keyword
      dimension: true
      description: "The requestKind label"
    - name: "request.longrunning.count"
      type: long
      metric_type: gauge
      description: "Open long-running requests such as watches"
    - name: "request.method"
      type: keyword
      dimension: true
      description: "The method label"
    - name: "request.resource"
      type: keyword
      dimension: true
      description: "The resource label"
    - name: "request.scope"
      type: keyword
      dimension: true
      description: "The scope label"
    - name: "request.subresource"
      type: keyword
      dimension: true
      description: "The subresource label"
    - name: "request.verb"
      type: keyword
      dimension: true
      description: "The verb label"
    - name: "request.version"
      type: keyword
      dimension: true
      description: "The version label"
    - name: "resource.objects.count"
      type: long
      metric_type: gauge
      description: "Objects in storage"
    - name: "response.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of replies, by bucket"
    - name: "response.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of replies, number of observations"
    - name: "response.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of replies, summed"
    - name: "watch.events.kind"
      type: keyword
      dimension: true
      description: "The kind label"
    - name: "watch.events.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of watch events, by bucket"
    - name: "watch.events.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of watch events, number of observations"
    - name: "watch.events.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of watch events, summed"

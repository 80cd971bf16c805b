# Generated from module.yml by `fixturegen verify --data`.
- name: "etcd"
  type: group
  description: "The etcd that holds the state of the cluster"
  release: ga
  fields:
    - name: "db.quota.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Limit on the size of the database"
    - name: "db.size.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Size of the database"
    - name: "db.used.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Part of the database that is in use"
    - name: "disk.backend_commit.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to commit to the database, by bucket"
    - name: "disk.backend_commit.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to commit to the database, number of observations"
    - name: "disk.backend_commit.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to commit to the database, summed"
    - name: "disk.wal_fsync.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to sync the write-ahead log, by bucket"
    - name: "disk.wal_fsync.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to sync the write-ahead log, number of observations"
    - name: "disk.wal_fsync.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to sync the write-ahead log, summed"
    - name: "network.client.received.bytes"
      type: long
      metric_type: counter
      format: bytes
      description: "Bytes received from clients"
    - name: "network.client.sent.bytes"
      type: long
      metric_type: counter
      format: bytes
      description: "Bytes sent to clients"
    - name: "process.cpu.sec"
      type: long
      metric_type: counter
      description: "User and system CPU time used in seconds"
    - name: "process.fds.max.count"
      type: long
      metric_type: gauge
      description: "Limit on open file descriptors"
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
    - name: "server.has_leader"
      type: boolean
      description: "Whether the cluster has a leader"
    - name: "server.is_leader"
      type: boolean
      description: "Whether this member leads"
    - name: "server.leader_changes.count"
      type: long
      metric_type: counter
      description: "Changes of leader"
    - name: "server.proposals.committed.count"
      type: long
      metric_type: gauge
      description: "Proposals committed"
    - name: "server.proposals.failed.count"
      type: long
      metric_type: counter
      description: "Proposals that failed"
    - name: "server.proposals.pending.count"
      type: long
      metric_type: gauge
      description: "Proposals that wait to be committed"

description: The etcd that holds the state of the cluster
revision: 2
endpoints:
  metrics:
    component: etcd
    port: 2381
    scheme: http
    signature: [etcd_server_*]
    declares:
      grpc_server_handling_seconds: {needs_flag: true}  # --metrics=extensive
    declares_checked_until: v3.6.14
    version:
      family: etcd_server_version
      label: server_version
      kubeadm: {1.24: v3.5.6, 1.28: v3.5.9, 1.29: v3.5.12, 1.31: v3.5.24, 1.34: v3.6.5, 1.35: v3.6.6, 1.36: v3.6.8,
        1.37: v3.7.0}
    shared: [process_*]
    families:
      etcd_server_has_leader: {type: boolean, field: server.has_leader, description: Whether the cluster has a leader}
      etcd_server_is_leader: {type: boolean, field: server.is_leader, description: Whether this member leads}
      etcd_server_leader_changes_seen_total: {type: counter,
        field: server.leader_changes.count, description: Changes of leader}
      etcd_server_proposals_committed_total: {type: gauge,
        field: server.proposals.committed.count, description: Proposals committed}
      etcd_server_proposals_pending: {type: gauge,
        field: server.proposals.pending.count, description: Proposals that wait to be committed}
      etcd_server_proposals_failed_total: {type: counter,
        field: server.proposals.failed.count, description: Proposals that failed}
      etcd_server_quota_backend_bytes: {type: gauge, field: db.quota.bytes, description: Limit on the size of the database}
      etcd_mvcc_db_total_size_in_bytes: {type: gauge, field: db.size.bytes, description: Size of the database}
      etcd_mvcc_db_total_size_in_use_in_bytes: {type: gauge,
        field: db.used.bytes, description: Part of the database that is in use}
      etcd_disk_wal_fsync_duration_seconds: {type: histogram, scale: 1e6,
        field: disk.wal_fsync.duration.us, description: Time taken to sync the write-ahead log}
      etcd_disk_backend_commit_duration_seconds: {type: histogram, scale: 1e6,
        field: disk.backend_commit.duration.us, description: Time taken to commit to the database}
      etcd_network_client_grpc_received_bytes_total: {type: counter,
        field: network.client.received.bytes, description: Bytes received from clients}
      etcd_network_client_grpc_sent_bytes_total: {type: counter,
        field: network.client.sent.bytes, description: Bytes sent to clients}

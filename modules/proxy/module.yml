description: The Kubernetes network proxy
revision: 2
endpoints:
  metrics:
    component: kube-proxy
    port: 10249
    scheme: http
    signature: [kubeproxy_*]
    declares:
      kubeproxy_iptables_ct_state_invalid_dropped_packets_total: &counted
        {since: 1.31, only_with: the iptables mode and a kernel that has nfacct}
      kubeproxy_iptables_localhost_nodeports_accepted_packets_total: *counted
    declares_checked_until: 1.36
    labels:
      code:
      host:
      method:
      verb:
      # Without it, the IPv4 and IPv6 series collide.
      ip_family: {since: 1.33, extension: true}
    shared: [process_*, rest_client_*]
    families:
      kubeproxy_sync_proxy_rules_duration_seconds: {type: histogram, stability: alpha, labels: [ip_family],
        scale: 1e6, field: sync.rules.duration.us, description: Time taken to write the proxy rules}
      kubeproxy_network_programming_duration_seconds: {type: histogram, stability: alpha, labels: [ip_family],
        scale: 1e6, field: sync.networkprogramming.duration.us,
        description: Time from a change of a pod or a service until the rules show it}

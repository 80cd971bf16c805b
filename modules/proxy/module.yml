description: The Kubernetes network proxy
endpoints:
  metrics:
    component: kube-proxy
    port: 10249
    scheme: http
    signature: [kubeproxy_*]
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

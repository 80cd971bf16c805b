description: CoreDNS, the name server of the cluster
revision: 3
endpoints:
  metrics:
    component: coredns
    manifests: manifests.yml
    target: service/coredns
    port: 9153
    scheme: http
    signature: [coredns_*]
    version:
      family: coredns_build_info
      kubeadm: {1.24: v1.8.6, 1.25: v1.9.3, 1.27: v1.10.1, 1.29: v1.11.1, 1.31: v1.11.3, 1.33: v1.12.0, 1.34: v1.12.1,
        1.35: v1.13.1, 1.36: v1.14.2}
    wait_for:
      coredns_forward_conn_cache_hits_total: {until: v1.10.1}
      coredns_proxy_conn_cache_hits_total: {since: v1.11.0}
    labels: {family, plugin, proto, rcode, server, type, zone}
    shared: [process_*]
    families:
      coredns_dns_requests_total: {type: counter, labels: [family, proto, server, type, zone],
        field: dns.requests.count, description: Queries received}
      coredns_dns_responses_total: {type: counter, labels: [rcode, server, zone],
        field: dns.responses.count, description: Answers sent}
      coredns_dns_request_duration_seconds: {type: histogram, labels: [server, zone], scale: 1e6,
        field: dns.request.duration.us, description: Time taken to answer a query}
      coredns_dns_request_size_bytes: {type: histogram, labels: [proto, server, zone],
        field: dns.request.size.bytes, description: Size of queries}
      coredns_dns_response_size_bytes: {type: histogram, labels: [proto, server, zone],
        field: dns.response.size.bytes, description: Size of answers}
      coredns_cache_entries: {type: gauge, labels: [server, type],
        field: cache.entries.count, description: Answers in the cache}
      coredns_cache_hits_total: {type: counter, labels: [server, type],
        field: cache.hits.count, description: Queries answered from the cache}
      coredns_cache_requests_total: {type: counter, labels: [server], since: v1.8.5,
        field: cache.requests.count, description: Queries that reached the cache}
      # It is deprecated, and no end is announced. v1.14.7 still has it in its source.
      coredns_cache_misses_total: {type: counter, labels: [server], until: v1.14.7,
        field: cache.misses.count, description: Queries that the cache could not answer}
      coredns_panics_total: {type: counter, field: panics.count, description: Panics that were recovered from}

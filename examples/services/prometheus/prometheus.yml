global:
  scrape_interval: 2s

scrape_configs:
  - job_name: kubelet
    scheme: https
    tls_config: {ca_file: "{ca_file}"}
    bearer_token: "{token}"
    kubernetes_sd_configs:
      - {role: node, kubeconfig_file: "{kubeconfig}"}
  - job_name: cadvisor
    metrics_path: /metrics/cadvisor
    scheme: https
    tls_config: {ca_file: "{ca_file}"}
    bearer_token: "{token}"
    kubernetes_sd_configs:
      - {role: node, kubeconfig_file: "{kubeconfig}"}

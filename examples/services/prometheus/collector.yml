modules: [kubelet, cadvisor]
tls: true
token: secret
clock: live
files: [prometheus.yml]
command:
  - prometheus
  - --config.file={work}/prometheus.yml
  - --storage.tsdb.path={work}/data
  - --web.listen-address=127.0.0.1:0
stop_after: 2
timeout: 60
output: [promtool, tsdb, dump, "{work}/data"]

modules: [kubelet, cadvisor]
tls: true
token: secret
clock: live
files: [scrape.yml]
command:
  - vmagent
  - -promscrape.config={work}/scrape.yml
  - -remoteWrite.url={remote_write}
  - -remoteWrite.tmpDataPath={work}/queue
  - -remoteWrite.flushInterval=100ms
  - -httpListenAddr=
stop_after: 2
timeout: 60

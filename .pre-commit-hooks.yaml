- id: queries
  name: alerts and dashboards hold on the newest Kubernetes
  description: Fails if a Prometheus rule or a Grafana panel needs a metric that is gone.
  entry: fixturegen queries --skip-others
  language: python
  types_or: [yaml, json]
  # One run sees all files, so that it can follow a recorded name from one to another.
  require_serial: true

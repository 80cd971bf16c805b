- id: queries
  name: alerts and dashboards hold on the newest Kubernetes
  description: Fails if a Prometheus rule or a Grafana panel needs a metric that is gone.
  entry: fixturegen queries --skip-others --rules-from .
  language: python
  types_or: [yaml, json]
  # One run, so that the recording rules of the repository are read once.
  require_serial: true

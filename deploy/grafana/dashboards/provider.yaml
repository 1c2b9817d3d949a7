apiVersion: 1
providers:
  - { name: crumple, type: file, options: { path: /etc/grafana/provisioning/dashboards } }

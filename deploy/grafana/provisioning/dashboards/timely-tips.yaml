apiVersion: 1
providers:
  - name: timely-tips
    type: file
    options:
      path: /etc/grafana/dashboards

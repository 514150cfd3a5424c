global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alerts and the dashboard take one job to be one deployment.
  - job_name: timely-tips
    static_configs:
      - targets: ["count:8080", "refresh:8080", "score:8080"]

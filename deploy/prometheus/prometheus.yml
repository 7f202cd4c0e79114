global:
  scrape_interval: 15s
  evaluation_interval: 15s
  external_labels:
    # Where people reach the runbook. The rules link to it.
    fixwatch_runbook: http://localhost:9477/runbook

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # The rules rely on this job's name.
  - job_name: fixwatch
    authorization:
      credentials_file: /run/secrets/token
    static_configs:
      - targets: ["fixwatch:9477"]

# These rules watch the monitor. GNSS alerts do not pass through Prometheus: fixwatch sends them to Alertmanager itself.
groups:
  - name: fixwatch
    rules:
      - alert: FixwatchDown
        expr: up{job="fixwatch"} == 0 or absent(up{job="fixwatch"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "fixwatch{{ with $labels.instance }} on {{ . }}{{ end }} is down. Its devices are not monitored."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-down"

      - alert: FixwatchIdle
        expr: sum(rate(fixwatch_frames_total[2m])) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "fixwatch is running, but has judged nothing for minutes."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-down"

      - alert: FixwatchSinkDown
        expr: fixwatch_sink_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Alerts are not reaching the sink {{ $labels.sink }}."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchAlertsDropped
        expr: increase(fixwatch_sink_dropped_lines_total[15m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "Alert lines for the sink {{ $labels.sink }} were given up."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchStateNotSaved
        expr: fixwatch_state_saved == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "fixwatch cannot write its state folder, so a restart would forget what has happened since."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchLagging
        expr: sum by (group) (fixwatch_consumer_lag_records) > 10000
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The consumer group {{ $labels.group }} is behind, so verdicts are late."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchDetectorMissing
        expr: max by (detector) (fixwatch_detector_missing_devices) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The detector {{ $labels.detector }} is failing or not voting."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchDevicesStale
        expr: max(fixwatch_devices_stale / on (instance) sum by (instance) (fixwatch_devices{aspect="signal"}) > 0.5)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Most devices have no current status."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      - alert: FixwatchRejects
        expr: sum by (source) (rate(fixwatch_rejects_total[5m])) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Input from {{ $labels.source }} keeps being rejected."
          runbook_url: "{{ $externalLabels.fixwatch_runbook }}#monitor-impaired"

      # Always fires. A service elsewhere pages when it stops arriving, which covers Prometheus and Alertmanager too.
      - alert: FixwatchHeartbeat
        expr: vector(1)
        labels:
          severity: none

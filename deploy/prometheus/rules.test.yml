rule_files:
  - rules.yml

tests:
  - name: a dead process pages, and a short restart does not
    interval: 1m
    external_labels: &links { fixwatch_runbook: http://console/runbook }
    input_series:
      - series: up{job="fixwatch", instance="a"}
        values: 1 0 1 1 0x5
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchDown, exp_alerts: [] }
      - eval_time: 5m
        alertname: FixwatchDown
        exp_alerts:
          - exp_labels: { severity: critical, job: fixwatch, instance: a }
            exp_annotations:
              summary: fixwatch on a is down. Its devices are not monitored.
              runbook_url: http://console/runbook#monitor-down

  - name: a target that has vanished pages
    interval: 1m
    external_labels: *links
    input_series:
      - series: up{job="fixwatch", instance="a"}
        values: 1 1 1 stale
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchDown, exp_alerts: [] }
      - eval_time: 5m
        alertname: FixwatchDown
        exp_alerts:
          - exp_labels: { severity: critical, job: fixwatch }
            exp_annotations:
              summary: fixwatch is down. Its devices are not monitored.
              runbook_url: http://console/runbook#monitor-down

  - name: a process that judges nothing pages
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_frames_total{kind="receiver"}
        values: 0+60x4 240x9
      - series: fixwatch_frames_total{kind="vehicle"}
        values: 0x14
    alert_rule_test:
      - { eval_time: 4m, alertname: FixwatchIdle, exp_alerts: [] }
      - eval_time: 9m
        alertname: FixwatchIdle
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: fixwatch is running, but has judged nothing for minutes.
              runbook_url: http://console/runbook#monitor-down

  - name: a sink that stays down pages
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_sink_up{sink="siem"}
        values: 1 0 1 0x5
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchSinkDown, exp_alerts: [] }
      - eval_time: 5m
        alertname: FixwatchSinkDown
        exp_alerts:
          - exp_labels: { severity: critical, sink: siem }
            exp_annotations:
              summary: Alerts are not reaching the sink siem.
              runbook_url: http://console/runbook#monitor-impaired

  - name: one dropped line pages
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_sink_dropped_lines_total{sink="siem"}
        values: 0 0 0 1 1
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchAlertsDropped, exp_alerts: [] }
      - eval_time: 4m
        alertname: FixwatchAlertsDropped
        exp_alerts:
          - exp_labels: { severity: critical, sink: siem }
            exp_annotations:
              summary: Alert lines for the sink siem were given up.
              runbook_url: http://console/runbook#monitor-impaired

  - name: a state folder that stays unwritable pages
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_state_saved
        values: 1 1 0 0 0
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchStateNotSaved, exp_alerts: [] }
      - eval_time: 4m
        alertname: FixwatchStateNotSaved
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: fixwatch cannot write its state folder, so a restart would forget what has happened since.
              runbook_url: http://console/runbook#monitor-impaired

  - name: lag adds up over partitions
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_consumer_lag_records{group="chained", partition="0"}
        values: 6000x15
      - series: fixwatch_consumer_lag_records{group="chained", partition="1"}
        values: 0x6 6000x8
    alert_rule_test:
      - { eval_time: 6m, alertname: FixwatchLagging, exp_alerts: [] }
      - eval_time: 13m
        alertname: FixwatchLagging
        exp_alerts:
          - exp_labels: { severity: warning, group: chained }
            exp_annotations:
              summary: The consumer group chained is behind, so verdicts are late.
              runbook_url: http://console/runbook#monitor-impaired

  - name: a detector that stays away is named
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_detector_missing_devices{detector="c-svm"}
        values: 3x8
    alert_rule_test:
      - { eval_time: 2m, alertname: FixwatchDetectorMissing, exp_alerts: [] }
      - eval_time: 6m
        alertname: FixwatchDetectorMissing
        exp_alerts:
          - exp_labels: { severity: warning, detector: c-svm }
            exp_annotations:
              summary: The detector c-svm is failing or not voting.
              runbook_url: http://console/runbook#monitor-impaired

  - name: a few stale devices are no fault of the monitor, but most are
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_devices_stale{instance="a"}
        values: 1x6 9x8
      - series: fixwatch_devices{instance="a", aspect="signal", trust="unknown"}
        values: 10x15
    alert_rule_test:
      - { eval_time: 6m, alertname: FixwatchDevicesStale, exp_alerts: [] }
      - eval_time: 13m
        alertname: FixwatchDevicesStale
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Most devices have no current status.
              runbook_url: http://console/runbook#monitor-impaired

  - name: a source that keeps sending rubbish is named
    interval: 1m
    external_labels: *links
    input_series:
      - series: fixwatch_rejects_total{source="roof", reason="bad checksum"}
        values: 0+600x25
    alert_rule_test:
      - { eval_time: 10m, alertname: FixwatchRejects, exp_alerts: [] }
      - eval_time: 20m
        alertname: FixwatchRejects
        exp_alerts:
          - exp_labels: { severity: warning, source: roof }
            exp_annotations:
              summary: Input from roof keeps being rejected.
              runbook_url: http://console/runbook#monitor-impaired

  - name: the heartbeat needs no data
    interval: 1m
    alert_rule_test:
      - eval_time: 1m
        alertname: FixwatchHeartbeat
        exp_alerts:
          - exp_labels: { severity: none }

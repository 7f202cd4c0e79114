# What fixwatch sends, each with the labels alert_id and severity:
#   GnssDevice          one device's alert, with device, site and the inventory's labels
#   GnssIncident        an area or constellation incident, with scope, forged for spoofing or meaconing,
#                       and the site and labels that all its members share
#   GnssIncidentMember  a member that an incident has claimed, with device; it only inhibits that device's own alert
# What changes during an alert is in the annotations: summary, description (how sure, and what to do), cause,
# verdict (fixwatch's own severity), affects, devices, sites, area, missing_detectors and runbook_url.

# Each receiver below is empty. Add your own pagerduty_configs, webhook_configs or the like, with send_resolved: true.
receivers:
  - name: pager
  - name: tickets
  # Point this at a service that pages when the heartbeat stops.
  - name: heartbeat
  - name: nobody

# Keep group_wait and group_interval below the holdS of fixwatch's sink (90 s), or an alert ends before anyone is told.
# To route by team, match a label of the inventory. An incident has those that all its members share.
route:
  receiver: tickets
  group_by: [alertname, alert_id]
  group_wait: 1m
  group_interval: 30s
  repeat_interval: 4h
  routes:
    - matchers: [alertname = GnssIncidentMember]
      receiver: nobody
    - matchers: [severity = info]
      receiver: nobody
    - matchers: [alertname = FixwatchHeartbeat]
      receiver: heartbeat
      repeat_interval: 1m
    # Longer than correlation takes, so that an incident can still claim the device.
    - matchers: [alertname = GnssDevice, severity = critical]
      receiver: pager
      group_wait: 30s
    - matchers: [severity = critical]
      receiver: pager
      group_wait: 5s

# An incident sends one GnssIncidentMember for each device that it claims. It never holds back what is more urgent than itself:
# fixwatch withdraws the marker of a member that is spoofed while the incident is of something else.
# - An incident claims an alert within a quarter of holdS or never, so a device that has paged gets its own "resolved".
# - An incident pages again when it turns into spoofing, and when new members narrow its labels.
# - When it ends, members that do not recover within a quarter of holdS page by themselves. It is resolved holdS later.
inhibit_rules:
  - source_matchers: [alertname = GnssIncidentMember, severity = critical]
    target_matchers: [alertname = GnssDevice]
    equal: [device]
  - source_matchers: [alertname = GnssIncidentMember]
    target_matchers: [alertname = GnssDevice]
    equal: [device, severity]

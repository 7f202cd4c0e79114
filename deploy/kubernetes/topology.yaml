sinks:
  alerts:
    - type: alertmanager
      url: http://alertmanager.monitoring.svc:9093
  links:
    console: https://fixwatch.example.org

sinks:
  alerts:
    - type: alertmanager
      url: http://alertmanager:9093
  links:
    console: http://localhost:9477

# Vehicles only. Copy this file to add your sources, inventory and sinks.
# The detectors for receivers are off, which saves loading them.
detectors:
  signal-power: false
  signal-pattern: false
  front-end: false
  clock: false
  signal-divergence: false
  reference-clock: false
  site: false
  motion: false
  standstill: false
  solution: false
  navigation-data: false
  c-svm: false

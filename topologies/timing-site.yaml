# Receivers whose antennas do not move. Copy this file to add your sources, inventory and sinks.
fixed: true

detectors:
  link:
  # Signals
  signal-power:
  signal-pattern:
  front-end:
  vendor-flags:
  signal-loss:
  # Time
  clock:
  signal-divergence:
  claimed-time:
  time-drift:
  reference-clock:
  # Position
  site:
  motion:
  standstill:
  solution:
  navigation-data:
  # Learned
  c-svm:
  cnn-lstm:

fusion:
  # A clock that has been taken out of service should not return on a short lull.
  clearS: 30

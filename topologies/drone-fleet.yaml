# Vehicles only: it loads no receiver detector. Copy this file to add your sources, inventory and sinks.
detectors:
  link:
  # Reception
  signal-loss:
  flight-reception:
  vendor-flags:
  # Time
  claimed-time:
  time-drift:
  # Position
  flight-motion:
  barometer:
  airspeed:
  inertial:
  lr-trajectory:
  # Learned
  cnn-lstm:

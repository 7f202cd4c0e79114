# Receivers whose antennas do not move. Copy this file to add your sources, inventory and sinks.
fixed: true

# The detectors for vehicles are off, which saves loading them.
detectors:
  flight-reception: false
  flight-motion: false
  barometer: false
  airspeed: false
  inertial: false
  lr-trajectory: false

fusion:
  # A clock that has been taken out of service should not return on a short lull.
  clearS: 30

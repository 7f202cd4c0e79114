# Receivers whose antennas do not move. Copy this file to add your sources, inventory and sinks.
fixed: true

fusion:
  # A clock that has been taken out of service should not return on a short lull.
  clearS: 30

# Copy this file to add your sources, inventory and sinks.
# The detectors for receivers stay on: an RTK base would otherwise pass for clean with hardly a check.
fixed: false

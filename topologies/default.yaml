# For receivers and vehicles alike. A topology that lists no detectors runs them all, with their defaults.
# docs/reference.md has every key.
fixed: false

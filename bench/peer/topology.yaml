# The detectors that the peer runs too.
detectors:
  c-svm:
  cnn-lstm:
  lr-trajectory:

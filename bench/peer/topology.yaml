# The detectors that the peer runs too.
only: [c-svm, cnn-lstm, lr-trajectory]

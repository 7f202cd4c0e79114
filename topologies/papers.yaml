# The three published methods alone, to compare them with the default topology.
only: [cnn-lstm, c-svm, lr-trajectory]

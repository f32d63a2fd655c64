"""The parts of `TermClassifier`."""

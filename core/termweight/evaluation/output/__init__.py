"""Tables and plots of comparisons, and writing them to files."""

"""The side of a benchmark that runs in a suite's own environment. It imports the suite, and never `eisa`."""

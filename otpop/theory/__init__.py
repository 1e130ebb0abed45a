"""Fischer's analysis of MaxEnt learning, and the batch fit that it leads to."""

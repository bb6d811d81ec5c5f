"""What the `guided` and `parser-free` recipes add to the paper's model."""

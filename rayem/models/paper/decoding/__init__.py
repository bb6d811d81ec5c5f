"""The paper's decoder. Its span scores are computed as each chart is filled, and never all held."""

"""What trees are good for: passages for retrieval, and summaries."""

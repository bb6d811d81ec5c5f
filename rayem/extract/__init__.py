"""What trees are good for: relations, main statements, passages and summaries."""

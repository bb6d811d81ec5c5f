"""Unsupervised discourse (RST) parsing at scale."""

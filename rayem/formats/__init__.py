"""Bytes to documents or trees, and back: one file per format."""

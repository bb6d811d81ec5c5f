"""The commands that work on documents and trees, apart from training."""

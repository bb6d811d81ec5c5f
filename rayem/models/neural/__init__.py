"""The full parser: one head for EDUs, spans and labels, over a small or a pretrained encoder."""

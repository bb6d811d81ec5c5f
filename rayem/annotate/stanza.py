"""Stanza's tokens, sentences, tags and syntax."""

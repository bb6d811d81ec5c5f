"""Initialisers and training-free parsers: no torch."""

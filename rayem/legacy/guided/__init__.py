"""Parsing with a stored model of the recipes `guided` and `parser-free`, which no longer train."""

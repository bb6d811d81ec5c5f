"""The parsers: their common interface, their files, and a package for each family."""

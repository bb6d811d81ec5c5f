"""The span scorer and the margin loss of Nishida and Nakayama (2020)."""

"""Viterbi EM on one batch, and the recipes that configure it."""

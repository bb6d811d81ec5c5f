"""Viterbi EM: the loop, its E-step and its M-step, and all that a run needs around them."""

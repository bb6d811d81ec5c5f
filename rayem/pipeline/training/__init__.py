"""train: Viterbi EM over a corpus, with E-steps on workers and M-steps on one trainer."""

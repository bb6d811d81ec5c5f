"""Trees from span scores, on a CPU or a GPU."""

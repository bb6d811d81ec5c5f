"""Speed, accuracy and endurance, measured by hand: `python -m benchmarks.NAME`."""

import os

# One thread, set before numpy and torch start theirs.
os.environ.update(
    dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
)

"""A program that stands for an agent of Ray's. A raylet must have both, and ends if one does."""

import os
import time

if __name__ == "__main__":
    raylet = os.getppid()
    while os.getppid() == raylet != 1:  # An orphan gets another parent, which is mostly process 1.
        time.sleep(0.5)

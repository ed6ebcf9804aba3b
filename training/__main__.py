"""`python -m training`, which `make train` runs."""

import os

# The matrices are too small to gain from threads. NumPy reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from training.command import train

train()

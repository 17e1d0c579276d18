"""Checkpoints, data set loaders, training recipes and the shipped adapters."""

import warnings

# Optimum holds transformers below 4.58, and the requirements hold PEFT to releases that accept it.
warnings.filterwarnings("ignore", "Support for Transformers", FutureWarning)

"""Settings that TensorFlow reads once, as it is imported."""

import os

# oneDNN replaces TensorFlow's own kernels with ones that differ from CPU to CPU.
ORACLE_SETTINGS = {"TF_ENABLE_ONEDNN_OPTS": "0"}

os.environ.update(ORACLE_SETTINGS)
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

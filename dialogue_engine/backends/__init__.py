"""Checkpoints, and the two runtimes that run them."""

import os

# ONNX Runtime reports to its makers unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# transformers would ask the hub to convert a repository that has no safetensors.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"

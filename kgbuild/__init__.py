"""Turn a folder of scientific papers into a knowledge graph of the infrastructure they ran on."""

import os

# onnxruntime reads this once, as it is imported; its own switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

"""What the finder and the recogniser share in training: checkpoints, the optimiser and 8-bit export."""

OPSET = 15
"""The ONNX operator set. With IR version 8, it loads on the oldest ONNX Runtime that we support."""

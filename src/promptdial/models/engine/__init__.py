"""The embedded engine: ONNX Runtime in fp32, with no torch."""

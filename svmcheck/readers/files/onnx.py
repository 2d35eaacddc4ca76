from svmcheck.readers.onnx.reader import read_onnx

__all__ = ["read_onnx"]

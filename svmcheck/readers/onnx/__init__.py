"""ONNX graphs. Their SVM nodes are read, and all else is run by onnxruntime."""

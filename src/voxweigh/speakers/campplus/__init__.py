"""CAM++ rebuilt from the weights in its ONNX file, as a leaner graph in 32 or in 8 bits."""

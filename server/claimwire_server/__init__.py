"""The engine and its gRPC face. Nothing here imports PyTorch."""

"""Each architecture's forward pass, written for export: fused operators and no frozen shape."""

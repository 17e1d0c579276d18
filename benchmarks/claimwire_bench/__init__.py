"""Speed and memory beside PyTorch, and accuracy on labelled data."""

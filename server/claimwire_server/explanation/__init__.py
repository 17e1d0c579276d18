"""Says why a verdict was reached."""

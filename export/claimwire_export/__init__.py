"""From a checkpoint, through Optimum, to a checked bundle."""

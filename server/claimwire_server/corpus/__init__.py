"""The evidence corpus and its search."""

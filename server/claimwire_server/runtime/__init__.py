"""Bundles, sessions and batching. Knows no task."""

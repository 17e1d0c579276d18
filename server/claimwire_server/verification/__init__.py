"""Turns evidence into stances, and stances into a verdict."""

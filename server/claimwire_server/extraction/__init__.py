"""Finds claims, their claimers and their objects."""

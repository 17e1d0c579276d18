"""Sentences, windows and language."""

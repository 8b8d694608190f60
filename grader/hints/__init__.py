"""Finds the likely cause of a failed question."""

"""Reads notebooks."""

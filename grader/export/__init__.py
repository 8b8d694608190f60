"""Writes grades in the form that a platform takes."""

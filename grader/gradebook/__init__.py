"""Stores results, marks and comments."""

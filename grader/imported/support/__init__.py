"""Decides which of an assignment's other files students get, and which they write."""

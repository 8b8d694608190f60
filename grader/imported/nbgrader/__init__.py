"""Reads an assignment that was written for nbgrader."""

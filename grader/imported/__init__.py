"""Assignments written for nbgrader and Otter."""

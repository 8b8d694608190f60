"""Runs a question's plan against a namespace: a student's notebook, or the solution."""

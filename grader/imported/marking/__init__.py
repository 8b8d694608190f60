"""Finds a student's notebooks, puts the tests back into them, runs them and scores the verdicts."""

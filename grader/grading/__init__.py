"""The way from one submission to its result, and the ways to run many."""

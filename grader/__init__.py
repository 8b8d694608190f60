"""A grader for Jupyter notebooks."""

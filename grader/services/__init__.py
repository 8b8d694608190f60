"""Autograding under pytest, and on GitHub, GitLab, Classroom 50 and Gradescope."""

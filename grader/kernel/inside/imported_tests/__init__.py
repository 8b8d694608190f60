"""Runs the tests of an imported exercise, in the kernel and among the notebook's own names.

A verdict is reported only once its test has ended, and a test without one fails.
"""

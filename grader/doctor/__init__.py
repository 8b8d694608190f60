"""Finds out what this machine can confine, by trying each protection."""

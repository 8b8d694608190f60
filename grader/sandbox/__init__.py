"""Confines a kernel."""

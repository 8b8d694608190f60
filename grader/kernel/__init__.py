"""Runs a notebook and a key's plans in a real kernel."""

"""Loads an exercise and builds its key."""

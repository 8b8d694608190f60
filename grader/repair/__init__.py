"""Looks for a small change that makes a failed answer right, in order to say where the fault is."""

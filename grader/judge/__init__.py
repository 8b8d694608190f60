"""Turns a kernel's answers into scores and hints."""

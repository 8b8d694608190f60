"""Builds an answer key from an instructor's solution, questions and mistakes."""

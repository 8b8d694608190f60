"""Finds each student's files in what the instructor downloaded."""

"""Jinja2 pages, styles and scaffolds."""

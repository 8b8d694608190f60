"""The web app for marking."""

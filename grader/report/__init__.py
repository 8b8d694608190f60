"""Shows results as pages and in the terminal."""

"""Reports and scaffolds for autograding services."""

"""What the grader and a kernel say to each other. Both sides import this, and it imports nothing else of ours."""

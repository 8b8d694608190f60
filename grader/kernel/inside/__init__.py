"""The code that shares a process with the notebook. It never holds an expected value."""

"""The built-in course: one folder per exercise, shaped like an instructor's own."""

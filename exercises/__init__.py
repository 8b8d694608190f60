"""The built-in course: one folder per exercise, shaped like an instructor's own."""

COURSE = ("bayes-rule", "frequency", "beta-posterior", "intervals", "concentration", "bayes-net", "ab-test", "sampling")

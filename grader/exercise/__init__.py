"""What every kind of exercise has: settings, and an answer key."""

SETTINGS = "exercise.toml"
KEY_SUFFIX = ".bayesgrade"
RECORD = ".released.json"  # in a release: what was written, to tell it from what a student has changed

"""Makes what students get: the starter, its files, and the release."""

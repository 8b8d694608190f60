"""The file with which a handout checks itself: how it is packed and started, and what stands in for libraries."""

KEY = "key"

handout: dict[str, bytes] = {}  # that file's contents by name, if this code was imported from one

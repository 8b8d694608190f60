"""The three ways in which work stops, by whose fault it is."""


class UserError(Exception):
    """A wrong call, or a bad file of the instructor's. Commands print the message and exit with 2."""


class Unreadable(Exception):
    """A submission that cannot be graded. The message tells the student why."""


class GraderError(Exception):
    """Our fault or the machine's. It never becomes a score."""

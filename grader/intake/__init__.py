"""Finds each student's work in a download or a folder."""

from .paths import collect
from .roster import Roster, read_roster
from .submission import Intake, Submission, folder_name

__all__ = ["Intake", "Roster", "Submission", "collect", "folder_name", "read_roster"]

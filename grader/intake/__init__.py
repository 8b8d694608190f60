"""Finds each student's work in a download or a folder."""

from bayesgrade.intake.paths import collect
from bayesgrade.intake.roster import Roster, read_roster
from bayesgrade.intake.submission import Intake, Submission, folder_name

__all__ = ["Intake", "Roster", "Submission", "collect", "folder_name", "read_roster"]

"""One table over several assignments."""

from collections import Counter
from pathlib import Path

from ..errors import UserError
from ..intake import Roster
from ..intake.roster import Matching
from .grades import Assignment, Grade
from .table import UNMATCHED, Row, write_table


def write_totals(path: Path, assignments: list[Assignment], roster: Roster | None) -> tuple[int, list[str]]:
    """Writes the totals. Missing work adds nothing, and work still without a grade leaves the total blank.

    Returns the number of students, and the ids that have a row of their own because they match no one on the roster.
    """
    rosters = [roster, *(assignment.roster for assignment in reversed(assignments))]
    # A Moodle worksheet cannot link assignments, since its ids differ for each.
    shared = next((one for one in rosters if one and one.platform != "moodle"), None)
    listed = shared.names if shared else {}
    names = dict(listed)
    by_email = all(_emails(one) for one in assignments if _is_moodle(one))
    columns = []
    for assignment in assignments:
        column = _by_person(assignment, shared, by_email)
        names |= {student: grade.name for student, grade in column.items() if not names.get(student)}
        columns.append(column)
    titles = [assignment.exercise for assignment in assignments]
    if len(set(titles)) < len(titles):
        titles = [f"{assignment.exercise} ({assignment.folder})" for assignment in assignments]
    most = sum(assignment.max_score for assignment in assignments)
    rows: list[Row] = [["student", "name", *titles, "total", "max_score", "note"]]
    for student, name in sorted(names.items()):
        grades = [column.get(student) for column in columns]
        scores = [grade.score for grade in grades if grade]
        total = None if None in scores or not scores else sum(filter(None, scores))
        states = [grade.state if grade else "missing" for grade in grades]
        note = ", ".join(f"{title}: {state}" for title, state in zip(titles, states, strict=True) if state != "graded")
        rows.append([student, name, *(grade.score if grade else None for grade in grades), total, most, note])
    write_table(path, rows)
    return len(names), sorted(names.keys() - listed) if shared else []


def _by_person(assignment: Assignment, shared: Roster | None, by_email: bool) -> dict[str, Grade]:
    """The grades under ids that are the same in every assignment."""
    matching = (
        shared.with_teams(assignment.roster, assignment.grades).match(assignment.grades) if shared else Matching()
    )
    listed = shared.names if shared else {}
    emails = _emails(assignment) if by_email else {}
    pairs = []
    for grade in assignment.grades:
        if grade.student in matching.people:
            ids = [person.student for person in matching.people[grade.student]]
        elif grade.platform == "moodle":
            ids = emails.get(grade.student) or [grade.source.get("name", "")]
        else:
            # A download's number may by chance be someone else's id on the roster.
            ids = [grade.student + UNMATCHED if grade.student in listed else grade.student]
        pairs += [(student, grade) for student in ids]
    for student, number in Counter(student for student, _ in pairs).items():
        if number > 1:
            raise UserError(
                f'{assignment.folder} has {number} submissions by "{student}", and nothing links them to the other '
                "assignments. For Moodle, grade each assignment with its worksheet as --roster."
            )
    # These students are not called missing, since some unmatched work or a group's may be theirs.
    doubtful = {
        student: Grade(student, name, "plain", {}, "unmatched", None, False)
        for student, name in listed.items()
        if student not in matching.missing or matching.hidden_teams
    }
    return doubtful | dict(pairs)


def _is_moodle(assignment: Assignment) -> bool:
    return any(grade.platform == "moodle" for grade in assignment.grades)


def _emails(assignment: Assignment) -> dict[str, list[str]]:
    matched = assignment.roster.match(assignment.grades).people if assignment.roster else {}
    found = {student: [person.email for person in people if person.email] for student, people in matched.items()}
    return {student: emails for student, emails in found.items() if emails}

"""What a run says besides the answers: notes for the student, and faults of our own."""

from ..errors import GraderError
from ..hints.failures import NO_NETWORK
from ..kernel.journal import Incident
from ..kernel.run import Run
from ..result import QuestionResult
from ..text import without_addresses

MOST_NOTES = 20


def require_no_fault_of_ours(run: Run, questions: list[QuestionResult]) -> None:
    """If the sandbox broke a library, a failed question may be right work."""
    refused = [refusal.what for refusal in run.refusals if not refusal.is_network]
    if refused and any(question.status == "failed" for question in questions):
        raise GraderError(
            f"The sandbox got in the way of a library that this notebook uses: {refused[0]}. "
            "If you trust the notebook, grade it with --no-sandbox."
        )


def run_notes(run: Run) -> list[str]:
    """What went wrong in the notebook's own cells. Statements that only met an unwritten task are not news."""
    notes = []
    for incident in sorted(run.incidents, key=lambda incident: (not incident.stop, incident.step)):
        place = _place(incident)
        if incident.stop:
            notes.append(f"{place} {incident.stop}, so the notebook was graded without it.")
        elif not incident.is_unwritten:
            notes.append(f"{place} raised {without_addresses(incident.error)}")
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"There were {len(notes) - MOST_NOTES} more errors, which the notebook's cells show."]
    for thread in run.threads:
        notes.append(f"{_place(thread)} left a thread or process running, which {thread.stop}, so that was ended.")
    for path, name in list(run.redirected.items())[:MOST_NOTES]:
        given = "the notebook's own folder" if name == "." else f"the supplied `{name}`"
        notes.append(f"There is no `{path}` where notebooks are graded, so {given} was used.")
    if any(refusal.is_network for refusal in run.refusals):
        notes.append(f"The notebook tried to use the internet. {NO_NETWORK}")
    if run.cut_short:
        notes.append(f"The notebook's time ran out at cell {run.cut_short}. Slow statements below it were left out.")
    return notes


def _place(incident: Incident) -> str:
    place = str(incident.step)
    return place[:1].upper() + place[1:] + (f" (`{incident.text}`)" if incident.text else "")

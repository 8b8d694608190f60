import pytest
from intake.downloads import download, lay_out, notebook

from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.gradebook.book import Entry, Settings
from bayesgrade.intake import collect
from bayesgrade.result import Outcome, QuestionResult, Result


@pytest.fixture
def graded(tmp_path, monkeypatch):
    """Makes a gradebook from a download. A score is a number, None for an unmarked answer, or a status."""
    monkeypatch.chdir(tmp_path)

    def make(files, scores, exercise="coins", roster=None):
        files = download(files, notebook(), notebook()) if isinstance(files, str) else files
        submissions = collect([lay_out(tmp_path / f"{exercise}-download", files)], exercise).submissions
        (tmp_path / exercise).mkdir()
        with open_gradebook(tmp_path / exercise, create=True) as book:
            changes.configure(book, Settings(exercise=exercise, roster_name="roster.csv" if roster else ""), roster)
            for one, score in zip(submissions, scores, strict=True):
                result = Result(student=one.student, exercise=exercise, status="graded", max_score=10, auto_max_score=0)
                if isinstance(score, str):
                    result.status = score
                else:
                    status = "manual" if score is None else "failed"
                    result.questions = [QuestionResult(name="flip", status=status, score=score, max_score=10)]
                entry = Entry(
                    one.student, one.name, one.platform, one.origin, None, None, one.source, one.digest, "", ""
                )
                changes.record(book, entry, Outcome(result=result))

    return make

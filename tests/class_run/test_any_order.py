"""Whatever the order of an instructor's steps, every file agrees with a small model of each student's grade.

Each distinct notebook runs in a real kernel once. Later runs are handed that outcome, which keeps the test quick.
"""

import copy
import csv
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from gradebook.course import EXERCISE, MEAN, SPAN, WRONG_SPAN, notebook
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test
from intake.downloads import lay_out

from bayesgrade.class_run import run as class_run
from bayesgrade.cli import main
from bayesgrade.gradebook import changes, database, open_gradebook
from bayesgrade.gradebook.people import People
from bayesgrade.grading import batch
from bayesgrade.grading.load import load
from bayesgrade.intake import collect
from bayesgrade.review.app import create_app
from bayesgrade.review.publisher import Publisher

NAMES = {"101": "ann", "102": "bob", "103": "cy"}
SHEET = "Student,ID,SIS User ID,SIS Login ID,Section,stats (55)\n    Points Possible,,,,,6\n"
SHEET += "".join(f"{name},{student},,{name},S,\n" for student, name in NAMES.items())
SPANS = {"right": SPAN, "rewritten": "def span(xs):\n    return sorted(xs)[-1] - min(xs)", "wrong": WRONG_SPAN}

students = st.sampled_from(list(NAMES)[::-1])
spans, answers = st.sampled_from(list(SPANS)), st.sampled_from(["One.", "Two."])
scores = st.sampled_from([0, 0.5, 2])


@dataclass(frozen=True)
class Upload:
    number: int
    span: str
    answer: str

    @property
    def work(self):
        return self.span, self.answer


@dataclass
class Student:
    """What the gradebook should hold. A mark is a score, and the work that it was given to."""

    graded: Upload | None = None
    pending: Upload | None = None
    owed: set = field(default_factory=set)  # the work that stopped runs have left ungraded
    group: tuple | None = None  # on `why`
    own: tuple | None = None  # on `why`
    override: tuple | None = None  # on `span`

    @property
    def status(self):
        if self.pending or not self.graded:
            return "pending" if self.pending else "missing"
        return "graded" if self.own or self.group else "unmarked"

    @property
    def so_far(self):
        span = self.override[0] if self.override else 2 * (self.graded.span != "wrong")
        return 2 + span + (self.own or self.group or [0])[0]

    @property
    def grade(self):
        return f"{self.so_far:g}" if self.status == "graded" else ""

    @property
    def flagged(self):
        if self.status in ("pending", "missing"):
            return False
        work = [(self.group, self.graded.answer), (self.own, self.graded.answer), (self.override, self.graded.span)]
        return any(mark and mark[1] != now for mark, now in work)


@dataclass
class Kernels:
    """In place of batch.grade_all. Like Ctrl+C, it stops after `allowed` outcomes."""

    outcomes: dict
    allowed: int = 9
    finished: list = field(default_factory=list)

    def __call__(self, exercise, submissions, **options):
        for submission in submissions:
            if len(self.finished) == self.allowed:
                raise KeyboardInterrupt
            outcome = self.outcomes[submission.read()["hw.ipynb"].decode()].model_copy(deep=True)
            outcome.result.student = submission.student
            self.finished.append(submission.student)
            yield submission, outcome


class InstructorSteps(RuleBasedStateMachine):
    def __init__(self, root, outcomes, patch):
        super().__init__()
        self.root, self.outcomes, self.patch = root, outcomes, patch
        self.folder = Path(tempfile.mkdtemp(dir=root))
        self.out = self.folder / "out"
        self.model = {student: Student() for student in NAMES}
        self.uploads = {student: [] for student in NAMES}
        self.saved, self.seed = None, 1000

    @initialize(first=st.lists(st.tuples(spans, answers), min_size=2, max_size=2))
    def begin(self, first):
        for student, work in zip(NAMES, first, strict=False):
            self.resubmit(student, *work, then=None)
        self.grade(False, 9, False)
        for student in list(NAMES)[:2]:
            self.mark_or_override(student, 0.5, "span", look=False)
        self.back_up()

    @rule(student=students, span=spans, answer=answers, then=st.sampled_from([9, 0, None]))
    def resubmit(self, student, span, answer, then):
        number = 9000 + sum(map(len, self.uploads.values()))
        self.uploads[student].append(Upload(number, span, answer))
        if then is not None:
            self.grade(False, then, False)

    @rule(regrade=st.booleans(), allowed=st.sampled_from([9, 0, 1, 2]), old_download=st.booleans())
    def grade(self, regrade, allowed, old_download):
        given = {student: them[0 if old_download else -1] for student, them in self.uploads.items() if them}
        self.give(given, regrade, allowed)

    @rule(student=st.sampled_from(["101", "102"]))
    def change_the_seed_with_the_other_work_gone(self, student):
        for one in self.model.values():
            if one.graded:
                one.pending = one.pending or one.graded
                one.owed.add(one.graded.work)
        self.seed += 1
        self.give({student: self.uploads[student][-1]}, False, 9, "--seed", self.seed)

    @rule(student=students, span=spans, answer=answers)
    def resubmit_and_stop_while_waiting(self, student, span, answer):
        def stop():
            raise KeyboardInterrupt

        one = self.model[student]
        self.resubmit(student, span, answer, then=None)
        if not one.pending and not (one.graded and one.graded.work == (span, answer)):
            one.pending = upload = self.uploads[student][-1]
            one.owed.add(upload.work)
            self.lay_out({student: upload})
            paths, options = [self.folder / "class"], class_run.Options()
            with database.lock(self.out, "grade"), pytest.raises(KeyboardInterrupt):
                class_run.grade(str(self.root / "stats"), paths, self.out, options, stop).__enter__()
            self.files_agree()

    def lay_out(self, given):
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        for student, upload in given.items():
            name = f"class/{NAMES[student]}_{student}_{upload.number}_hw.ipynb"
            lay_out(self.folder, {name: notebook(MEAN, SPANS[upload.span], answer=upload.answer)})

    def give(self, given, regrade, allowed, *more):
        self.lay_out(given)
        self.patch.setattr(batch, "grade_all", kernels := Kernels(self.outcomes, allowed))
        options = ["--out", self.out, "--roster", self.root / "sheet.csv", *["--regrade"] * regrade, *more]
        done = self.run("grade", self.root / "stats", self.folder / "class", *options)
        for student, upload in given.items():
            one = self.model[student]
            latest = one.pending or one.graded
            if latest and upload.number < latest.number:
                if upload.work != latest.work:
                    assert student not in kernels.finished
                    continue
                upload = latest  # the same notebook keeps its later number
            unchanged = one.graded and upload.work == one.graded.work and upload.work not in one.owed
            if student in kernels.finished or (unchanged and not regrade):
                one.graded, one.pending, one.owed = upload, None, set()
            else:
                one.pending = upload
                one.owed.add(upload.work)
                assert done.exit_code == 1
        assert done.exit_code in (0, 1) and done.exit_code <= (allowed < 9), done.output
        self.files_agree()

    @rule(student=students, score=scores, question=st.sampled_from(["why", "span"]), look=st.booleans())
    def mark_or_override(self, student, score, question, look):
        one = self.model[student]
        if one.status not in ("pending", "missing"):
            with open_gradebook(self.out) as book:
                address, seen = f"student?id={People(book).key(student)}", changes.stamp(book, [student], question)
            self.post(address, question=question, seen=seen, score=score, reason="By hand.")
            if question == "why":
                one.own = score, one.graded.answer
            else:
                one.override = score, one.graded.span
            if look:
                self.export()

    @rule(student=students, score=scores)
    def mark_group(self, student, score):
        if graded := self.model[student].graded:
            with open_gradebook(self.out) as book:
                address = f"mark?question=why&group={book.bases(student)['why'].work}"
            page = BeautifulSoup(self.client().get(f"/token/{address}").text, "html.parser")
            everyone = [box["value"] for box in page.select("input[name=to]")]
            self.post(address, seen=page.find("input", {"name": "seen"})["value"], score=score, to=everyone)
            for one in self.model.values():
                if one.graded and one.graded.answer == graded.answer:
                    one.group = score, graded.answer

    @precondition(lambda self: self.saved[1] != self.model)
    @rule()
    def back_up(self):
        self.saved = (self.out / "gradebook.db").read_bytes(), copy.deepcopy(self.model)

    @precondition(lambda self: self.saved[1] != self.model)
    @rule(look=st.booleans())
    def restore(self, look):
        (self.out / "gradebook.db").write_bytes(self.saved[0])
        self.model = copy.deepcopy(self.saved[1])
        if look:
            self.export()

    @rule()
    def export(self):
        done = self.run("export", self.out, "--to", "canvas")
        self.files_agree()
        with_page = {student for student, one in self.model.items() if one.status in ("graded", "unmarked")}
        assert done.exit_code == (0 if with_page else 2), done.output
        listed = " ".join(line for line in done.output.splitlines() if "pending" in line.lower())
        assert [f"{student} (" in listed for student in NAMES] == [bool(one.pending) for one in self.model.values()]
        if with_page:
            uploaded = {row["ID"]: row["stats (55)"] for row in self.rows("canvas-grades.csv") if row["ID"]}
            assert uploaded == {student: one.grade for student, one in self.model.items() if one.grade}
            with zipfile.ZipFile(self.out / "canvas-feedback.zip") as archive:
                sent = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
            assert sent.keys() == with_page
            for student, text in sent.items():
                assert f"{self.model[student].so_far:g} of 6 points" in text.replace("</strong>", "").replace("**", "")

    def teardown(self):
        if self.saved:
            self.export()

    def files_agree(self):
        rows = {row["student"]: (row["status"], row["score"]) for row in self.rows("grades.csv")}
        assert rows == {student: (one.status, one.grade) for student, one in self.model.items()}
        index = (self.out / "index.html").read_text("utf-8").partition('<table id="students">')[2]
        shown = [[cell.text for cell in row.select("td")] for row in BeautifulSoup(index, "html.parser").select("tr")]
        known = {student: one for student, one in self.model.items() if one.status != "missing"}
        assert [(points, "flagged" in state) for _, points, state in shown[1:]] == [
            ("–" if one.pending or student not in known else f"{one.so_far:g}", one.flagged)
            for student, one in self.model.items()
        ]
        pages = {page.parent.name: page.read_text("utf-8") for page in self.out.glob("*/feedback.html")}
        assert pages.keys() == {student for student, one in known.items() if not one.pending}
        for student, page in pages.items():
            assert f"<strong>{known[student].so_far:g}</strong> of 6" in page and known[student].graded.answer in page

    def rows(self, name):
        return list(csv.DictReader((self.out / name).read_text("utf-8-sig").splitlines()))

    def run(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def client(self):
        return create_app(self.out, "token", Publisher(self.out)).test_client()

    def post(self, address, **fields):
        assert self.client().post(f"/token/{address}", data=fields).status_code == 303


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Its folder, and the outcome for each notebook by its text."""
    tmp_path = tmp_path_factory.mktemp("course")
    works = [notebook(MEAN, code, answer=answer) for code in SPANS.values() for answer in ("One.", "Two.")]
    lay_out(tmp_path, EXERCISE | {"sheet.csv": SHEET} | {f"all/s{n}/hw.ipynb": work for n, work in enumerate(works)})
    exercise, submissions = load(tmp_path / "stats"), collect([tmp_path / "all"], "stats").submissions
    graded = batch.grade_all(exercise, submissions, seed=exercise.private_seed)
    return tmp_path, {works[int(submission.student[1:])]: outcome for submission, outcome in graded}


def test_any_order_of_steps_agrees_with_the_model(course, monkeypatch):
    options = settings(max_examples=8, stateful_step_count=30, deadline=None, suppress_health_check=list(HealthCheck))
    options = settings(options, phases=[Phase.generate])  # shrinking a failure takes minutes
    run_state_machine_as_test(seed(13)(lambda: InstructorSteps(*course, monkeypatch)), settings=options)


def test_two_histories_from_one_backup_leave_no_trace_of_each_other(course, monkeypatch):
    """Chance seldom gives these steps."""
    steps = InstructorSteps(*course, monkeypatch)
    steps.begin([("right", "One."), ("wrong", "One.")])
    steps.resubmit("103", "right", "Two.", then=9)
    steps.mark_or_override("101", 0, "why", look=True)
    steps.restore(look=False)
    steps.mark_or_override("101", 2, "why", look=True)

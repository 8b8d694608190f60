"""The pages about the whole class: the overview, similar work and the history."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from gradebook.classes import give, hand_in, settings
from helpers import cli

from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.review.app import create_app
from bayesgrade.review.publisher import Publisher

REFERENCE = (Path(__file__).parents[2] / "reference/frequency.py").read_text(encoding="utf-8")


def client_of(folder):
    return create_app(folder, "token", Publisher(folder)).test_client()


def page(client, address=""):
    return BeautifulSoup(client.get(f"/token/{address}").text, "html.parser")


def rows(table):
    return [[" ".join(cell.text.split()) for cell in row.select("td")] for row in table.select("tr:has(td)")]


def figures(overview):
    return {one.dt.text: one.dd.text for one in overview.select(".figures div")}


def notebook(code):
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": [], "execution_count": None}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture
def book(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings(penalty="10%", missing={"s000": "Absent One"}))
        for number in 1, 2, 3:
            hand_in(book, f"s00{number}", f"Answer {number}.")
        yield book


def test_missing_students_are_in_the_figures_and_the_table(book):
    overview = page(client_of(book.folder))
    assert (figures(overview)["Submissions"], figures(overview)["Missing"]) == ("3 of 4", "1")
    assert rows(overview.find(id="students"))[0] == ["Absent One (s000)", "–", "missing"]


def test_work_with_no_time_gets_one_notice(book):
    (notice,) = page(client_of(book.folder)).select(".notice")
    assert "3 submissions came with no time" in notice.text
    assert not any(result.flags for result in book.results())


def test_the_answers_to_mark_are_those_that_are_not_counted_as_marked(book):
    give(book, ["s001", "s002"], "why", score=1)
    hand_in(book, "s002", "Rewritten.")
    give(book, ["s003"], "", "own", score=4, reason="Agreed")
    overview = page(client_of(book.folder))
    assert figures(overview)["Answers to mark"] == "2"
    assert "1 of 3 marked" in overview.text


def test_each_change_of_the_deadline_says_from_what_to_what(book):
    for due, extensions in ("2026-03-02 23:59 UTC", {}), (None, {"s001": "2d"}):
        deadline = book.settings.deadline.changed(due, None, "none", extensions)
        changes.configure(book, book.settings.model_copy(update={"deadline": deadline}))
    assert [row[-1] for row in rows(page(client_of(book.folder), "history"))][:2] == [
        "Extension for s001: none → 2d",
        "Deadline: late work loses 10% of the maximum → due 2026-03-02 23:59 UTC",
    ]


def test_copies_are_found_in_files_and_modules_and_can_be_settled(tmp_path):
    short = notebook("def indicator_variance(theta):\n    return theta")
    files = {
        "a.ipynb": short,
        "b.ipynb": short,
        "blank1.ipynb": notebook("# nothing yet"),
        "blank2.ipynb": notebook("# nothing yet"),
        "helper/hw.ipynb": notebook("from utils import *"),
        "helper/utils.py": REFERENCE,
        "unused/hw.ipynb": notebook("def indicator_variance(theta):\n    return 0"),
        "unused/notes.py": "# " + REFERENCE.replace("\n", "\n# "),
    }
    for name, text in files.items():
        (tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "class" / name).write_text(text, encoding="utf-8")
    assert cli("grade", "frequency", "class", "--out", "out", cwd=tmp_path).returncode == 0
    client = client_of(tmp_path / "out")
    listed = page(client, "similar")
    assert [row[1:3] for row in rows(listed)] == [["a", "b"], ["helper", "The reference solution"]]
    first, second = (link["href"] for link in listed.find_all("a", string="Compare"))
    assert "utils.py" in page(client, second).text

    client.post(f"/token/{first}", data={"comment": "They worked as a pair."})
    assert [row[1::2] for row in rows(page(client, "similar"))] == [["helper", "Compare"], ["a", "Settled"]]
    assert "They worked as a pair." in page(client, first).text
    client.post(f"/token/{first}", data={"action": "open"})
    assert "Settled" not in page(client, "similar").text

    client.post(f"/token/{first}", data={})
    for name in "a", "b":
        (tmp_path / f"class/{name}.ipynb").write_text(short.replace("return theta", "return 1"))
    assert cli("grade", "frequency", "class", "--out", "out", cwd=tmp_path).returncode == 0
    assert "2 open, 0 settled" in page(client, "similar").text

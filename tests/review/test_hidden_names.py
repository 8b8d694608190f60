"""Hide names and lateness on each form of download, from grading to the browser."""

import os
import re
import subprocess

import pytest
from helpers import notebook
from intake.downloads import IDS, download, lay_out, sheet
from playwright.sync_api import expect
from review.browsing import open_answer, press
from review.test_whole_answers import RIGHT, exercise, text  # noqa: F401

TIMES = {"s001": "2026-03-02 13:05:09", "s002": "2026-03-03 00:15:00"}
ROSTER = "id,name\ns001,Student One\ns002,Student Twö\n"


def commit(clone, time):
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "."], ["commit", "-m", "Hand in"]:
        dated = os.environ | {"GIT_COMMITTER_DATE": f"{time} +0000"}
        subprocess.run([*git, *command], cwd=clone, env=dated, check=True, capture_output=True)


def handed_in(platform, work):
    """The files of a download. Each student's own is named after them."""
    if platform in IDS:
        files = download(platform, *work.values())
    elif platform == "nbgrader":
        files = {f"submitted/{student}/coins/hw.ipynb": data for student, data in work.items()}
        files |= {f"submitted/{student}/coins/timestamp.txt": f"{time}.000000 UTC" for student, time in TIMES.items()}
    else:
        files = {student + "/hw" * (platform == "git") + ".ipynb": data for student, data in work.items()}

    def named(it):
        return it.replace("hw.ipynb", "hw_lovelace.ipynb") if isinstance(it, str) else it

    return {named(name): named(data) for name, data in files.items()}


@pytest.mark.parametrize("platform", [*IDS, "nbgrader", "git", "plain"])
def test_hidden_names_and_lateness(app, grade, exercise, platform, tmp_path):  # noqa: F811
    """The first student's file is unreadable. The second is late, and has signed the notebook."""
    login, ids = "s_002" if platform == "blackboard" else "s002", IDS.get(platform, list(TIMES))
    signed = notebook(
        f"# Student Twö\n{RIGHT} + open('/home/{login}/a')",
        text(f"**Answer (why):** It *just* does. (TWÖ, Student; {login}@example.org)"),
    )
    files = handed_in(platform, {"s001": b"{", "s002": signed})
    for student, time in TIMES.items() if platform == "git" else ():
        commit(lay_out(tmp_path / "class", files) / student, time)
    roster = lay_out(tmp_path, {"sheet.csv": sheet(platform) if platform in IDS else ROSTER}) / "sheet.csv"
    grade(exercise, files, "--roster", roster, "--due", "2026-03-02 23:59 UTC", "--late-penalty", "1pt")

    page, is_timed = open_answer(app, ids[1]), platform != "plain"
    expect(page.locator("#answer")).to_contain_text("TWÖ")
    page.get_by_label("Hide names").focus()
    press(page, "Space")
    expect(page.locator("#answer em")).to_have_text("just")
    press(page, "f", "Enter")
    press(page, "Enter")
    expect(page.locator(".figures div", has_text="Late").locator("dd")).to_have_text(str(int(is_timed)))
    expect(page.locator("#students tr", has_text="final").locator("td:not(:first-child)")).to_have_text(
        ["0", "final, late (−1)"] if is_timed else ["1", "final"]
    )

    shown, pending = {}, [app.address]
    while pending:
        if (address := pending.pop()) not in shown:
            page.goto(address)
            shown[address] = page.title() + page.locator("body").text_content()
            links = page.locator("a, iframe").evaluate_all("all => all.map(it => (it.href ?? it.src).split('#')[0])")
            pending += [link for link in links if link.startswith(app.address)]
    whole = " ".join(shown.values())
    assert all(words in whole for words in ["could not be read", "late penalty", "Notebook 1", "It just does."])
    assert re.findall(rf"(?i)lovelace|twö|student one|onestudent|s00\d|</?span|\b(?:{'|'.join(ids)})\b", whole) == []

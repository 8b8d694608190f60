"""From each platform's download to its upload, through the command line and real kernels."""

import csv
import json
import subprocess
import sys
import zipfile

import pytest
from intake.downloads import IDS, download, lay_out, notebook, sheet, zipped

from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.gradebook.marks import Mark

RIGHT = notebook("def evidence(prior, likelihood):\n    return sum(p * q for p, q in zip(prior, likelihood))")


def run(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", "bayesgrade", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("platform", IDS)
def test_download_to_upload(tmp_path, platform):
    files = {"all.zip": zipped(download(platform, RIGHT, b"%PDF-1.7")), "sheet.csv": sheet(platform, "Bayes rule", 100)}
    lay_out(tmp_path, files)
    one, two = json.loads(
        run(tmp_path, *["grade", "bayes-rule", "all.zip", "--roster", "sheet.csv", "--out", "hw", "--json"])
    )
    assert [one["student"], two["student"]] == IDS[platform]
    assert [one["status"], two["status"]] == ["graded", "unreadable"]
    (earned,) = [question for question in one["questions"] if question["status"] == "passed"]
    assert earned["name"] == "evidence"

    def upload():
        run(tmp_path, "export", "hw", "--to", platform, "--scale")
        header, *rows = csv.reader((tmp_path / f"hw/{platform}-grades.csv").read_text("utf-8").splitlines())
        column = next(index for index, title in enumerate(header) if title.startswith(("Bayes rule", "Grade")))
        return [(" ".join(row), float(row[column])) for row in rows if "Points Possible" not in row[0]]

    assert upload() == []
    with open_gradebook(tmp_path / "hw") as book:
        seen = changes.stamp(book, [one["student"]], "conjugacy")
        changes.give(book, [one["student"]], "conjugacy", "group", Mark(score=1, comment="See me after class."), seen)
    ((row, score),) = upload()
    assert "s001" in row
    assert score == pytest.approx(100 * (earned["max_score"] + 1) / one["max_score"], abs=1e-4)
    if platform != "blackboard":
        with zipfile.ZipFile(tmp_path / f"hw/{platform}-feedback.zip") as archive:
            marked, refused = (archive.read(name).decode() for name in archive.namelist())
        assert "See me after class." in marked and "a PDF" in refused

import os
import subprocess
from datetime import UTC, datetime

import pytest
from intake.downloads import lay_out, notebook, zipped

from bayesgrade.errors import UserError
from bayesgrade.intake import collect

A, B, C = notebook("def flip(): return 1"), notebook("def flip(): return 2"), notebook("def roll(): return 3")


def work(*paths, **options):
    return {one.student: one.problem or one.read() for one in collect(paths, "coins", **options).submissions}


def test_a_plain_folder_accounts_for_every_file(tmp_path):
    junk = ["README.md", "roster.csv", ".DS_Store", "s002/.ipynb_checkpoints/hw.ipynb", "__MACOSX/a", "out/grades.csv"]
    files = {"s001.ipynb": A, "s001.pdf": b"%PDF", "s002/a/hw.ipynb": B, "s.003.ipynb.txt": C, "s005.pdf": b"%PDF"}
    lay_out(tmp_path, files | dict.fromkeys(junk, b"") | {"s004.zip": zipped({"hw.ipynb": A})})
    (tmp_path / "s006").mkdir()
    os.mkfifo(tmp_path / "s002/pipe")
    assert work(tmp_path, skip=[tmp_path / "out"]) == {
        "s.003": {"s.003.ipynb.txt": C},
        "s001": {"s001.ipynb": A, "s001.pdf": b"%PDF"},
        "s002": {"a/hw.ipynb": B},
        "s004": {"s004.zip/hw.ipynb": A},
        "s005": {"s005.pdf": b"%PDF"},
        "s006": "No file was handed in.",
    }
    ignored = [
        path.removeprefix(f"{tmp_path}/") for path, _ in collect([tmp_path], "coins", [tmp_path / "out"]).ignored
    ]
    assert ignored == [
        ".DS_Store",
        "README.md",
        "__MACOSX",
        "out",
        "roster.csv",
        "s002/.ipynb_checkpoints",
        "s002/pipe",
    ]


@pytest.mark.parametrize(
    "stems",
    [
        ["s001_2026_10_21"],
        ["s001_1_2_final", "s002_1_2_final"],
        ["a_11_1_hw", "b_12_1_hw"],
        ["a_1_2_b", "s002", "s003"],
    ],
)
def test_plain_names_are_not_taken_for_canvas(tmp_path, stems):
    assert list(work(lay_out(tmp_path, {f"{stem}.ipynb": A for stem in stems}))) == stems


def test_paths_expanded_by_the_shell(tmp_path):
    files = {"s001.ipynb": A, "s002/coins.ipynb": B, "s003.zip": zipped({"hw.ipynb": C}), "s004.zip": b"cut"}
    lay_out(tmp_path, files)
    found = collect([*tmp_path.iterdir(), tmp_path / "s001.ipynb"], "coins").submissions
    assert [one.student for one in found] == ["s001", "s002", "s003", "s004"]


@pytest.mark.parametrize("pattern", ["*", "s00[123]", "*/*.ipynb"])
def test_a_path_for_each_student_is_named_after_their_folder(tmp_path, pattern):
    lay_out(tmp_path, {"s001/hw.ipynb": A, "s002/hw.ipynb": A, "s003/final.ipynb": B, "x/notes.txt": ""})
    found = work(*tmp_path.glob(pattern), skip=[tmp_path / "x"])
    assert found == {"s001": {"hw.ipynb": A}, "s002": {"hw.ipynb": A}, "s003": {"final.ipynb": B}}


def test_all_that_a_folder_holds_is_read_as_the_folder(tmp_path):
    lay_out(tmp_path, {"s001.ipynb": A, "s002/hw.ipynb": B, "s003.zip": zipped({"hw.ipynb": C, "old.ipynb": A})})
    assert work(*tmp_path.iterdir()) == work(tmp_path)
    assert list(work(tmp_path)) == ["s001", "s002", "s003"]


def test_sections_and_stragglers_are_not_students(tmp_path):
    section = {f"a/s00{number}.ipynb": A for number in range(1, 7)}
    lay_out(tmp_path, section | {"late/s007.ipynb": B})
    students = [f"s00{number}" for number in range(1, 8)]
    assert list(work(*tmp_path.iterdir())) == list(work(*tmp_path.glob("*/*"))) == students
    lay_out(tmp_path, {"s008.ipynb": A, "s009.ipynb": A})
    assert list(work(tmp_path / "a", *tmp_path.glob("*.ipynb"))) == [*students[:6], "s008", "s009"]


def test_a_zipped_class(tmp_path):
    lay_out(tmp_path, {"all.zip": zipped({"class/": "", "class/s001.ipynb": A, "class\\s002\\hw.ipynb": B})})
    assert work(tmp_path / "all.zip") == {"s001": {"s001.ipynb": A}, "s002": {"hw.ipynb": B}}


def test_one_id_in_two_folders_is_not_guessed(tmp_path):
    lay_out(tmp_path, {"a/s001.ipynb": A, "a/s002.ipynb": A, "b/s001.ipynb": B})
    assert "nothing shows which is later" in work(tmp_path / "a", tmp_path / "b")["s001"]


def test_wrong_paths(tmp_path):
    lay_out(tmp_path, {"all.zip": zipped({"s001.ipynb": A})[:-9]})
    with pytest.raises(UserError, match="cut short"):
        work(tmp_path / "all.zip")
    with pytest.raises(UserError, match="no file or folder"):
        work(tmp_path / "absent")


def test_links_never_leave_a_submission(tmp_path):
    root = lay_out(tmp_path / "class", {"s001/hw.ipynb": A, "s002/real.txt": B, "s003/notes.txt": ""})
    (root / "s002/hw.ipynb").symlink_to("real.txt")
    (root / "s002/data").symlink_to("../s001")
    (root / "s003/hw.ipynb").symlink_to("../s001/hw.ipynb")
    (root / "s004.ipynb").symlink_to("s001/hw.ipynb")
    (root / "s005").symlink_to("s001")
    found = work(root)
    assert found["s002"] == {"hw.ipynb": B, "real.txt": B}
    assert all("was not followed" in found[student] for student in ["s003", "s004", "s005"])


def test_names_that_are_not_utf8_can_be_stored(tmp_path):
    lay_out(tmp_path, {os.fsdecode(b"s\xe9.ipynb"): A, os.fsdecode(b"s\xe8.ipynb"): B, "e\u0301.ipynb": C})
    assert work(tmp_path) == {"s%E8": {"s%E8.ipynb": B}, "s%E9": {"s%E9.ipynb": A}, "é": {"é.ipynb": C}}


def test_git_clones_are_timed_by_their_last_commit(tmp_path):
    lay_out(tmp_path, {"s001/hw.ipynb": A, "s002/hw.ipynb": B, "s002/.git/HEAD": "broken"})
    git = ["git", "-C", tmp_path / "s001", "-c", "user.name=Student One", "-c", "user.email=s001@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Work"]):
        when = {"GIT_COMMITTER_DATE": "2026-03-02T13:05:09+01:00"}
        subprocess.run([*git, *command], check=True, capture_output=True, env=os.environ | when)
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        one, two = collect(paths, "coins").submissions
        assert (one.student, one.platform, one.read()) == ("s001", "git", {"hw.ipynb": A})
        assert (one.submitted_at, two.submitted_at) == (datetime(2026, 3, 2, 12, 5, 9, tzinfo=UTC), None)


NBGRADER = {
    "submitted/s001/ps1/hw.ipynb": A,
    "submitted/s001/ps1/timestamp.txt": "2026-03-02 13:05:09.000000 UTC",
    "submitted/s001/ps2/hw.ipynb": C,
    "submitted/s001/ps2/timestamp.txt": "2026-04-02 13:05:09.000000 UTC",
    "submitted/s002/ps1/hw.ipynb": B,
    "submitted/s002/ps1/timestamp.txt": "2026-03-02 08:05:09 America/New_York\n",
    "submitted/s003/ps2/hw.ipynb": C,
    "source/ps1/hw.ipynb": A,
}


@pytest.mark.parametrize(
    "pattern", ["course", "course/submitted", "course/submitted/*", "course/submitted/*/ps1", "*.zip"]
)
def test_an_nbgrader_tree(tmp_path, pattern):
    lay_out(tmp_path / "course", NBGRADER)
    lay_out(tmp_path, {"course.zip": zipped(NBGRADER)})
    found = collect(list(tmp_path.glob(pattern)), "coins", names=["flip"]).submissions
    assert {one.student: one.read() for one in found} == {"s001": {"hw.ipynb": A}, "s002": {"hw.ipynb": B}}
    assert {one.submitted_at for one in found} == {datetime(2026, 3, 2, 13, 5, 9, tzinfo=UTC)}


def test_an_nbgrader_assignment_is_not_guessed(tmp_path):
    lay_out(tmp_path, NBGRADER)
    assert [one.student for one in collect([tmp_path], "ps2").submissions] == ["s001", "s003"]
    with pytest.raises(UserError, match="ps1, ps2"):
        work(tmp_path)

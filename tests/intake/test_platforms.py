import pickle
import random
from datetime import datetime

import pytest
from export.sites import canvas_name
from intake.downloads import IDS, download, lay_out, notebook, receipt, zipped

from bayesgrade.intake import Roster, collect

A, B, C = notebook("a = 1"), notebook("b = 2"), notebook("c = 3")


def intake(tmp_path, *downloads):
    lay_out(tmp_path, {f"download{number}.zip": zipped(files) for number, files in enumerate(downloads)})
    return collect(sorted(tmp_path.glob("*.zip")), "coins")


@pytest.mark.parametrize("platform", IDS)
@pytest.mark.parametrize("form", ["zip", "unzipped", "zipped again", "zip in a folder", "expanded by the shell"])
def test_every_form_of_a_download_gives_the_same_work(tmp_path, platform, form):
    files = download(platform, A, B)
    again = {f"HW/{name}": data for name, data in files.items()} | {"__MACOSX/HW/._hw.ipynb": b"\0"}
    lay_out(tmp_path, {"zip/all.zip": zipped(files), "zip/sheet.csv": "", "again.zip": zipped(again)})
    folder = lay_out(tmp_path / "files", files)
    paths = {
        "zip": [tmp_path / "zip/all.zip"],
        "unzipped": [folder],
        "zipped again": [tmp_path / "again.zip"],
        "zip in a folder": [tmp_path / "zip"],
        "expanded by the shell": [path for path in folder.iterdir() if path.name != "index.html"],
    }
    found = pickle.loads(pickle.dumps(collect(paths[form], "coins").submissions))
    assert [(one.student, one.platform) for one in found] == [(student, platform) for student in IDS[platform]]
    assert [one.read() for one in found] == [{"hw.ipynb": A}, {"hw.ipynb": B}]
    assert [one.digest for one in found] == [one.digest for one in collect(paths["zip"], "coins").submissions]
    assert found[0].digest != found[1].digest


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("canvas", [("onestudent", None, False), ("twöstudent", None, True)]),
        ("moodle", [("Student One", None, None), ("Student Twö", None, None)]),
        ("blackboard", [("Student One", "2026-03-02 13:05:09", None), ("Student Twö", "2026-03-03 00:15:00", None)]),
        ("brightspace", [("Student One", "2026-03-02 13:05:00", None), ("Student Twö", "2026-03-03 00:15:00", None)]),
    ],
)
def test_names_times_and_late_marks(tmp_path, platform, expected):
    found = intake(tmp_path, download(platform, A, B)).submissions
    assert [(one.name, one.submitted_at and str(one.submitted_at), one.late) for one in found] == expected


@pytest.mark.parametrize(
    ("name", "student", "key"),
    [
        ("one_student_101_9001_hw_1_2_3.ipynb", "101", "hw_1_2_3.ipynb"),
        ("group2_LATE_101_9001_LATE_5_6_hw.ipynb", "101", "LATE_5_6_hw.ipynb"),
        ("LATE_anon_x3Z9q_9001_hw.ipynb", "anon_x3Z9q", "hw.ipynb"),
        ("team_1_1001_555001_hw.ipynb", "1001", "hw.ipynb"),
        ("team_1_2_1001_555001_hw.ipynb", "1001", "hw.ipynb"),
        ("team_2026_1001_555001_2_hw.ipynb", "1001", "2_hw.ipynb"),
        ("7_1001_555001_hw.ipynb", "1001", "hw.ipynb"),
        ("team_1_1001_text.html", "1001", "text.html"),
        ("onestudent_1001_555001_12345678_hw.ipynb", "1001", "12345678_hw.ipynb"),
        ("onestudent_101_9001_twostudent_102_9000_hw.ipynb", "101", "twostudent_102_9000_hw.ipynb"),
        ("onestudent_101_link.html", "101", "link.html"),
        ("onestudent_101_9001_helpers-2.py", "101", "helpers.py"),
        ("Student One_7001_assignsubmission_file_/hw.ipynb", "7001", "hw.ipynb"),
        ("Student One_7001_assignsubmission_file_hw.ipynb", "7001", "hw.ipynb"),
        ("Participant_7001_assignsubmission_file/a/hw.ipynb", "7001", "a/hw.ipynb"),
        ("HW1_s001_attempt_2026-03-02-13-05-09_my_attempt_2.ipynb", "s001", "my_attempt_2.ipynb"),
        ("101-55 - Student One - Mar 2, 2026 105 PM - hw - copy.ipynb", "101", "hw - copy.ipynb"),
        ("101-55 - s001 - Student One-Two - Mar 2, 2026 105 PM/hw.ipynb", "101", "hw.ipynb"),
    ],
)
def test_spellings_of_names(tmp_path, name, student, key):
    (found,) = intake(tmp_path, {name: A}).submissions
    assert (found.student, found.read()) == (student, {key: A})


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Mar 2, 2026 115 PM", (13, 15)),
        ("Mar 2, 2026 1205 PM", (12, 5)),
        ("Mar 2, 2026 1205 AM", (0, 5)),
        ("Mar 2, 2026 1105\u202fPM", (23, 5)),
        ("2 March, 2026 1305", (13, 5)),
    ],
)
def test_brightspace_clock(tmp_path, text, time):
    (found,) = intake(tmp_path, {f"101-55 - Student One - {text}/hw.ipynb": A}).submissions
    assert found.submitted_at == datetime(2026, 3, 2, *time)


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("101-55 - Student One - Mar 2, 2026 105 PM/a.ipynb", "101-55 - Student One - Mar 2, 2026 900 PM/b.ipynb"),
        ("101-55 - Student One - Mar 31, 2026 900 PM/a.ipynb", "101-55 - Student One - Apr 1, 2026 900 AM/b.ipynb"),
        ("HW_s001_attempt_2026-03-02-13-05-09_b.ipynb", "HW_s001_attempt_2026-03-02-13-05-10_a.ipynb"),
        ("onestudent_101_999_hw.ipynb", "onestudent_101_1000_hw-1.ipynb"),
        ("onestudent_101_999_b.ipynb", "onestudent_LATE_101_1000_a.ipynb"),
    ],
)
@pytest.mark.parametrize("together", [True, False])
def test_the_latest_attempt_counts(tmp_path, early, late, together):
    found = intake(tmp_path, {late: B, early: A}) if together else intake(tmp_path, {late: B}, {early: A})
    (submission,) = found.submissions
    assert list(submission.read().values()) == [B]
    assert submission.notes
    assert [path.endswith(early) for path, _ in found.ignored] == [True]


@pytest.mark.parametrize("start", ["bob_late_102", "bob_Late_102", "team_1_late_102", "late_anon_Ab3xZ"])
def test_canvas_marks_late_work_in_either_case(tmp_path, start):
    (found,) = intake(tmp_path, {f"{start}_9002_hw.ipynb": A}).submissions
    assert found.late and "late" not in found.name.lower()


def test_a_later_comment_does_not_withdraw_the_notebook(tmp_path):
    files = {
        "HW_s001_attempt_2026-03-02-13-05-09_hw.ipynb": A,
        "HW_s001_attempt_2026-03-04-09-00-00.txt": receipt("Student One", "s001", "", ""),
    }
    (found,) = intake(tmp_path, files).submissions
    assert (found.read(), found.submitted_at.day) == ({"hw.ipynb": A}, 2)


def test_attempts_in_no_known_order_are_reported(tmp_path):
    name = "Student One_7001_assignsubmission_file/hw.ipynb"
    (found,) = intake(tmp_path, {name: A}, {name: B}).submissions
    assert "download0.zip" in found.problem and "download1.zip" in found.problem
    (found,) = intake(tmp_path, {name: A}, {name: A}).submissions
    assert found.read() == {"hw.ipynb": A}


@pytest.mark.parametrize(
    "pattern",
    [
        "onestudent_{0}_9{0}_hw.ipynb",
        "Student One_{0}_assignsubmission_file/hw.ipynb",
        "{0}-55 - Student One - Mar 2, 2026 105 PM/hw.ipynb",
    ],
)
def test_two_students_of_one_name_stay_two(tmp_path, pattern):
    found = intake(tmp_path, {pattern.format(101): A, pattern.format(102): B}).submissions
    assert {one.student: one.read()["hw.ipynb"] for one in found} == {"101": A, "102": B}


def test_work_put_beside_a_download_is_graded(tmp_path):
    found = intake(tmp_path, download("brightspace", A, B) | {"s003.ipynb": C})
    assert [one.student for one in found.submissions] == ["101", "102", "s003"]
    assert [path.rpartition("/")[2] for path, _ in found.ignored] == ["index.html"]


def test_an_escaping_entry_costs_only_its_owner(tmp_path):
    extra = {"Student One_7001_assignsubmission_file/../../x.ipynb": C, "../y.ipynb": C, "/z.ipynb": C}
    found = intake(tmp_path, download("moodle", A, B) | extra)
    one, two = found.submissions
    assert "refused" in one.problem
    assert two.read() == {"hw.ipynb": B}
    assert [reason.partition(":")[0] for _, reason in found.ignored] == ["refused"] * 3


def test_a_students_zip_cannot_speak_for_others(tmp_path):
    lay_out(tmp_path, {"s001.ipynb": A, "s002.zip": zipped({"HW_s001_attempt_2026-03-02-13-05-09_hw.ipynb": B})})
    one, two = collect([tmp_path], "coins").submissions
    assert (one.read(), two.student) == ({"s001.ipynb": A}, "s002")


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("with_roster", [True, False])
def test_any_canvas_class_is_read_as_canvas_meant_it(tmp_path, seed, with_roster):
    draw = random.Random(seed)
    names = [
        "Doe, Jane",
        "Team_1",
        "Team_101",
        "Lab_2 Team_3",
        "2026_4",
        "12",
        "Anon_Squad",
        "Too_Late",
        "a_1_2_3",
        "?",
    ]
    files = ["hw.ipynb", "1_hw.ipynb", "2026_10_21_hw.ipynb", "12345678_hw.ipynb", "LATE_1_2_hw.ipynb", "hw_1_2.ipynb"]
    users = draw.sample(range(3_000, 300_000), 6)
    work = {user: (draw.choice(files), draw.random() < 0.3) for user in users}
    # Without a roster, one unambiguous name shows how long the site's numbers are.
    work[users[0]] = work[users[0]] if with_roster else ("hw.ipynb", True)
    download = {
        canvas_name(draw.choice(names), user, 7_000_000 + number, *work[user]): A for number, user in enumerate(users)
    }
    roster = Roster("sheet.csv", "\n".join(["id", *map(str, users)]).encode()) if with_roster else None
    found = collect([lay_out(tmp_path, download)], "coins", roster=roster).submissions
    assert {int(one.student): (*one.read(), one.late) for one in found} == work


@pytest.mark.parametrize(
    "students",
    [
        ["1001_1_2_ann", "1002_3_4_bo"],
        ["2026_3_2_ann", "2026_3_4_bo"],
        ["20260302_1305_101_hw", "20260303_1405_102_hw"],
        ["ann_2026_3_2_hw", "bo_2026_4_5_hw"],
    ],
)
def test_plain_names_full_of_numbers_are_not_canvass(tmp_path, students):
    found = collect([lay_out(tmp_path, {f"{student}.ipynb": A for student in students})], "coins").submissions
    assert [one.student for one in found] == students


@pytest.mark.parametrize("evidence", ["receipts", "roster"])
def test_a_blackboard_teams_number_is_not_taken_for_a_student(tmp_path, evidence):
    start = "HW_1_Team_{}_attempt_2026-03-02-13-05-09"
    files = {f"{start.format(number)}_hw.ipynb": A for number in (1, 2)}
    text = "Username,Student ID,HW |1\ns001,0001,\n"
    if evidence == "receipts":
        files |= {f"{start.format(number)}.txt": f"Name: Team_{number}\r\nAssignment: HW_1\r\n" for number in (1, 2)}
    roster = Roster("sheet.csv", (text + "Team_1,,\n" * (evidence == "roster")).encode())
    found = collect([lay_out(tmp_path, files)], "coins", roster=roster).submissions
    assert [one.student for one in found] == ["Team_1", "Team_2"]
    unaided = collect(list(tmp_path.glob("*.ipynb")), "coins").submissions
    assert Roster("sheet.csv", text.encode()).match(unaided).people == {}

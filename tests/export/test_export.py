import csv
import zipfile
from pathlib import Path

import pytest
from export.exporting import column, export, lines
from intake.downloads import IDS, download, notebook, sheet

UPLOADS = {
    "canvas": [
        "Student,ID,SIS User ID,SIS Login ID,Section,coins (55)",
        "    Points Possible,,,,,10",
        '"One, Student",101,0001,s001,A,8.5',
        '"Twö, Student",102,0002,s002,A,0',
    ],
    "moodle": [
        "Identifier,Full name,Email address,Grade,Last modified (grade)",
        'Participant 7001,Student One,s001@example.org,8.5,"Thursday, 31 December 2037, 12:00 PM"',
        'Participant 7002,Student Twö,s002@example.org,0,"Thursday, 31 December 2037, 12:00 PM"',
    ],
    "blackboard": [
        '"Last Name","First Name","Username","Student ID","coins [Total Pts: 10 Score] |12345"',
        '"One","Student","s001","0001","8.5"',
        '"Twö","Student","s_002","0002","0"',
    ],
    "brightspace": [
        "OrgDefinedId,Username,coins Points Grade <Numeric MaxPoints:10 Weight:10 Category:Labs>,End-of-Line Indicator",
        "#102,#s001,8.5,#",
        "#101,#s002,0,#",
    ],
}


@pytest.mark.parametrize("platform", IDS)
def test_the_stored_sheet_is_filled(graded, platform):
    graded(platform, [8.5, 0], roster=sheet(platform))
    assert "Three" in export("coins", "--to", platform)
    assert lines(f"coins/{platform}-grades.csv") == UPLOADS[platform]


@pytest.mark.parametrize("platform", IDS)
@pytest.mark.parametrize("state", [None, "grader-error", "unreadable"])
def test_no_grade_never_leaves_as_a_zero(graded, platform, state):
    graded(platform, [8.5, state])
    assert (state or "unmarked") in export("coins", "--to", platform, sheet=sheet(platform))
    assert lines(f"coins/{platform}-grades.csv") == UPLOADS[platform][:-1]


@pytest.mark.parametrize(
    ("platform", "name"),
    [
        ("moodle", "Student One_7001_assignsubmission_file_/feedback.html"),
        ("brightspace", "101-55 - Student One - Mar 2, 2026 105 PM/feedback.html"),
    ],
)
def test_feedback_zips(graded, platform, name):
    graded(platform, [8.5, "grader-error"])
    export("coins", "--to", platform, "--out", "upload", sheet=sheet(platform))
    with zipfile.ZipFile(f"upload/{platform}-feedback.zip") as archive:
        assert archive.namelist() == [name]
        assert archive.read(name) == Path("coins", IDS[platform][0], "feedback.html").read_bytes()


@pytest.mark.parametrize("platform", IDS)
def test_another_maximum_is_not_guessed_at(graded, platform):
    graded(platform, [8.5, None], roster=sheet(platform, most=100))
    assert "out of 100" in export("coins", "--to", platform, status=2)
    for option, score in [("--scale", "85"), ("--no-scale", "8.5")]:
        export("coins", "--to", platform, option)
        assert score in next(csv.reader(lines(f"coins/{platform}-grades.csv")[-1:]))


def test_another_assignments_column_is_not_overwritten(graded):
    graded("canvas", [8.5, 7], roster=sheet("canvas", title="HW 2"))
    assert "HW 2 (55)" in export("coins", "--to", "canvas", status=2)
    export("coins", "--to", "canvas", "--column", "hw2")
    assert column("coins/canvas-grades.csv", "HW 2 (55)") == ["10", "8.5", "7"]
    export("coins", "--to", "canvas", sheet=b"Student,ID,Section,HW 1 (5)\nOne,101,A,\n")
    export("coins", "--to", "canvas", sheet=b"Student,ID,Section,HW 1 (5)\nOne,101,A,3\n", status=2)


def test_an_excused_student_stays_excused(graded):
    graded("canvas", [4, 3], roster=sheet("canvas"))
    assert "excused" in export("coins", "--to", "canvas", "--column", "54", "--no-scale")
    assert column("coins/canvas-grades.csv", "Quiz (54)") == ["5", "4"]


@pytest.mark.parametrize(
    ("before", "after"), [("B+", "B+"), ("1,000", "1,000"), ("4,5", "4.5"), ("EX", "EX"), ("Needs Grading", "")]
)
def test_a_cell_without_a_new_grade_keeps_its_old_one(graded, before, after):
    graded("canvas", [8.5, 7])
    graded("canvas", [3, None], exercise="dice")
    text = f'Student,ID,Section,coins (1),dice (2)\nOne,101,A,,\nTwo,102,A,,"{before}"\n'
    export("coins", "dice", "--to", "canvas", "--out", "both", sheet=text.encode())
    assert column("both/canvas-grades.csv", "dice (2)")[1:] == ["3", after]


def test_a_worksheet_in_another_language(graded):
    graded("moodle", [8.5, 7])
    text = (
        "ID;Vollständiger Name;Matrikelnummer;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;"
        "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in7002;Student Twö;2;Abgegeben;;10,00;Ja;-;-\n"
        "Teilnehmer/in7001;Student One;1;Abgegeben;;10,00;Ja;-;-"
    )
    export("coins", "--to", "moodle", sheet=text.encode("cp1252"))
    assert column("coins/moodle-grades.csv", "Bewertung") == ["7", "8.5"]


def test_formulas_in_the_sheet_stay_text(graded):
    graded("canvas", [8.5, 7])
    export("coins", "--to", "canvas", sheet=sheet("canvas").replace(b"One, Student", b"=1+1"))
    assert column("coins/canvas-grades.csv", "Student")[1] == "'=1+1"


def test_zeros_that_excel_dropped_are_put_back(graded):
    graded({"HW_007_attempt_2026-03-02-13-05-09_hw.ipynb": notebook()}, [3])
    export("coins", "--to", "blackboard", sheet=b"Username,coins |1\n7,\n")
    assert lines("coins/blackboard-grades.csv")[1] == '"007","3"'


@pytest.mark.parametrize(
    ("arguments", "data", "cause"),
    [
        (["--to", "canvas"], None, "Give --sheet"),
        (["--to", "canvas"], sheet("moodle"), "looks like Moodle's"),
        (["--to", "canvas"], sheet("canvas").replace(b",10", b",20").replace(b"20.00", b"10"), "No student"),
        (["--to", "canvas"], sheet("canvas").replace(b"10.00", b"1e1"), "maximum"),
        (["--to", "canvas"], b"Student,ID,Section\nOne,101,A", "no grade column"),
        (["--to", "canvas", "--out", "sheet.csv"], sheet("canvas"), "Will not write"),
        (["coins"], None, "twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_calls(graded, arguments, data, cause):
    graded("canvas", [8.5, 7])
    assert cause in export("coins", *arguments, sheet=data, status=2)


def test_totals(graded):
    graded(dict.fromkeys(["s001.ipynb", "s002.ipynb", "s003.ipynb"], ""), [8.5, 7, 6])
    graded("canvas", [1, None], "dice", roster=sheet("canvas"))
    export("coins", "dice")
    assert lines("totals.csv")[1:] == [
        '101,"One, Student",8.5,1,9.5,20,',
        '102,"Twö, Student",7,,,20,dice: unmarked',
        '103,"Three, Student",6,,6,20,dice: missing',
    ]
    export("coins", "dice", "--to", "canvas", "--column", "coins", "--scale")
    assert column("canvas-grades.csv", "coins (55)") == ["10", "4.75", "3"]
    export("coins", "dice", "--to", "canvas", "--column", "coins", "--column", "Quiz", "--scale")
    assert column("canvas-grades.csv", "Quiz (54)") == ["5", "0.5", "EX", "3"]


def test_unmatched_work_is_no_zero_in_a_total_and_no_one_elses_grade(graded):
    roster = b"OrgDefinedId,Last Name,First Name\n#1,One,Student\n#2,One,Student\n#3,Three,Student\n"
    graded(dict.fromkeys(["1.ipynb", "2.ipynb", "3.ipynb"], ""), [8, 7, 6], roster=roster)
    graded({"3-55 - Student One - Mar 2, 2026 105 PM/hw.ipynb": ""}, [5], "dice")
    assert "3 (unmatched)" in export("coins", "dice")
    assert lines("totals.csv")[1:] == [
        "1,Student One,8,,,20,dice: unmatched",
        "2,Student One,7,,,20,dice: unmatched",
        "3,Student Three,6,,6,20,dice: missing",
        "3 (unmatched),Student One,,5,5,20,coins: missing",
    ]


def test_totals_follow_the_latest_roster(graded):
    graded({"s001.ipynb": "", "s002.ipynb": ""}, [8, 7], roster=b"id,username\n1,s001\n")
    graded({"1.ipynb": "", "2.ipynb": ""}, [1, 2], "dice", roster=b"id,username\n1,s001\n2,s002\n")
    export("coins", "dice")
    assert column("totals.csv", "total") == ["9", "9"]


@pytest.mark.parametrize("worksheets", [True, False])
def test_moodles_numbers_do_not_carry_over_between_assignments(graded, worksheets):
    def swap(text):
        return text.replace("7001", "700x").replace("7002", "7001").replace("700x", "7002")

    files = {swap(name): data for name, data in download("moodle", notebook(), notebook()).items()}
    graded("moodle", [1, 2], roster=(worksheets and sheet("moodle")) or None)
    graded(files, [7, 4], "dice", roster=(worksheets and swap(sheet("moodle").decode()).encode()) or None)
    export("coins", "dice")
    totals = csv.DictReader(line.lstrip("\ufeff") for line in lines("totals.csv"))
    assert {row["name"]: row["total"] for row in totals} == {"Student One": "5", "Student Twö": "9"}


@pytest.mark.parametrize("order", [("coins", "dice"), ("dice", "coins")])
def test_each_folder_has_its_own_teams(graded, order):
    text = "Student,ID,Section,coins (1),dice (2),bayesgrade id\nAnn,101,A,,,{}\nBo,102,A,,,{}\nCy,103,A,,,{}\n"
    teams = {"red.ipynb": "", "blue.ipynb": ""}
    graded(teams, [1, 2], roster=text.format("red", "red", "blue").encode())
    graded(teams, [3, 4], "dice", roster=text.format("blue", "red", "red").encode())
    for given in (None, text.format("", "", "").encode()):
        export(*order, "--to", "canvas", sheet=given)
        assert column("canvas-grades.csv", "coins (1)")[1:] == ["2", "2", "1"]
        assert column("canvas-grades.csv", "dice (2)")[1:] == ["3", "4", "4"]
    export("coins", "--to", "canvas", sheet=text.format("blue", "blue", "red").encode())
    assert column("coins/canvas-grades.csv", "coins (1)")[1:] == ["1", "1", "2"]


def test_one_assignments_teams_do_not_hide_another_ones_students(graded):
    text = "Student,ID,Section,coins (1),dice (2),bayesgrade id\nAnn,101,A,,,red\nBo,102,A,,,red\n"
    graded("canvas", [1, 2])
    graded({"red.ipynb": ""}, [3], "dice", roster=text.encode())
    export("coins", "dice", "--to", "canvas")
    assert lines("canvas-grades.csv")[2:] == ["Ann,101,A,1,3", "Bo,102,A,2,3"]

import csv
import io
from datetime import datetime

import pytest
from intake.downloads import IDS, download, lay_out, notebook, sheet

from bayesgrade.errors import UserError
from bayesgrade.intake import Roster, Submission, collect

MOODLE = "Identifier,Full name,Group,Grade,Last modified (grade)\n"


def work(student, platform="plain", name=""):
    return Submission(student, name, platform, source={"name": name})


def matched(text, *submissions):
    people = Roster("sheet.csv", text.encode()).match(submissions).people
    return {student: [person.student for person in found] for student, found in people.items()}


def saved_again(platform, delimiter, encoding, start=""):
    text = sheet(platform).decode("utf-16" if platform == "blackboard" else "utf-8")
    rows = csv.reader(io.StringIO(text), delimiter="\t" if platform == "blackboard" else ",")
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([*([*row, ""] for row in rows), ["", "", ""]])
    return (start + buffer.getvalue()).encode(encoding)


@pytest.mark.parametrize("platform", IDS)
@pytest.mark.parametrize(
    "form", [(",", "utf-8-sig"), (";", "cp1252", "sep=;\r\n"), ("\t", "utf-16"), (",", "utf-8", "Student\n\n")]
)
def test_a_sheet_as_excel_saves_it(tmp_path, platform, form):
    roster = Roster("sheet.csv", saved_again(platform, *form))
    submissions = collect([lay_out(tmp_path, download(platform, notebook(), notebook()))], "coins").submissions
    matching = roster.apply(submissions)
    assert roster.platform == platform
    assert [set(one.name.replace(",", "").split()) for one in submissions] == [{"Student", "One"}, {"Student", "Twö"}]
    assert ["Three" in name for name in matching.missing.values()] == [True]
    assert not matching.unmatched


def test_moodles_worksheet_gives_the_time():
    submissions = [work("7001", "moodle", "Student One"), work("7002", "moodle", "Student Twö")]
    Roster("sheet.csv", sheet("moodle")).apply(submissions)
    assert [one.submitted_at for one in submissions] == [datetime(2026, 3, 2, 13, 5), datetime(2026, 3, 3, 0, 15)]
    assert [one.late for one in submissions] == [False, True]


def test_a_moodle_team_is_not_the_participant_with_its_number():
    text = MOODLE + "Participant 1,Student One,Red\nParticipant 2,Student Two,Blue\nParticipant 3,Student Three,Blue"
    assert matched(text, work("1", "moodle", "Blue"), work("2", "moodle", "Green")) == {"1": ["2", "3"]}


def test_a_row_of_totals_is_no_student():
    assert len(Roster("sheet.csv", sheet("brightspace") + b"Total,,,,7.5,0,").people) == 3


def test_blind_marking():
    text = "Identifier,Status,Grade,Last modified (grade)\nParticipant 7,Submitted for grading,,-"
    assert matched(text, work("7", "moodle", "Participant")) == {"7": ["7"]}


def test_brightspaces_numbers_are_not_taken_for_ids():
    text = sheet("brightspace").decode()
    found = matched(text, work("101", "brightspace", "Student One"), work("102", "brightspace", "s003 Student Three"))
    assert found == {"101": ["102"], "102": ["103"]}


def test_namesakes_are_not_guessed_until_the_instructor_says():
    text = "OrgDefinedId,Last Name,First Name,bayesgrade id\n#a,One,Student,{}\n#b,One,Student,{}\n"
    twins = work("101", "brightspace", "Student One"), work("102", "brightspace", "Student One")
    matching = Roster("sheet.csv", text.format("", "").encode()).match(twins)
    assert (matching.people, matching.missing) == ({}, {})
    assert matching.unmatched == {"101": "fits lines 2 and 3", "102": "fits lines 2 and 3"}
    assert matched(text.format("102", ""), *twins) == {"101": ["b"], "102": ["a"]}


def test_plain_ids_match_any_id_column():
    text = sheet("canvas").decode().replace("0003", "3")
    assert matched(text, work("S001"), work("102"), work("0003")) == {"S001": ["101"], "102": ["102"], "0003": ["103"]}
    assert matched(text, work("s001"), work("101")) == {}
    assert matched(text.replace("0002", "101"), work("101")) == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header"),
        (b"a,b\n1,2", "no header"),
        (b"student\n", "no students"),
        (b"PK\x03\x04", "CSV UTF-8"),
        (b"student,name\ns001,One, Student", "line 2: more cells"),
        (b'student,name\ns001,"One\ns002,Two\n', "line 2: a quotation mark"),
        (b"student,name\ns001,One\ns001,Two", "lines 2 and 3"),
        (b"Student,ID,Section\nOne,1.23457E+11,A", "line 2.*not an id"),
    ],
)
def test_bad_sheets(data, cause):
    with pytest.raises(UserError, match=cause):
        Roster("sheet.csv", data)

from datetime import datetime

import pytest
from intake.downloads import lay_out, notebook

from bayesgrade.intake import Roster, Submission, collect
from bayesgrade.intake.times import read_time

ENGLISH = (
    "Identifier,Full name,Status,{}Grade,Maximum grade,Grade can be changed,Last modified (submission),"
    "Last modified (grade)"
)
GERMAN = "ID,Name,Status,{}Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)"
MARCH_2 = datetime(2026, 3, 2, 13, 5)


def roster(header, *rows):
    return Roster("sheet.csv", "\n".join([header, *(",".join(f'"{cell}"' for cell in row) for row in rows)]).encode())


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 2 March 2026, 1:05 PM",
        "Monday, March 2, 2026, 1:05\u202fPM",
        "Montag, 2. März 2026, 13:05",
        "lundi 2 mars 2026, 13:05",
        "lunes, 2 de marzo de 2026, 13:05",
        "segunda-feira, 2 mar. 2026, 13:05",
        "2 de març del 2026 105 p. m.",
        "maandag, 2 maart 2026, 13:05",
        "понедельник, 2 марта 2026, 13:05",
        "2026年 03月 2日(月曜日) 13:05",
        "2026年 03月 2日(週一) 下午 1:05",
        "02.03.2026 13:05",
        "2026-03-02 13:05:00",
    ],
)
def test_times_in_many_languages(text):
    assert read_time(text) == MARCH_2


@pytest.mark.parametrize(
    "text", ["-", "", "03/02/2026 13:05", "2 March 2026", "3 januari 2026, 3:05 em", "2. marraskuuta 2026, 13:05"]
)
def test_a_time_in_doubt_is_no_time(text):
    assert read_time(text) is None


@pytest.mark.parametrize(
    ("header", "status", "late", "source"),
    [
        (ENGLISH, "Submitted for grading - Graded -  - ", False, {}),
        (ENGLISH, "Draft (not submitted) - Assignment is overdue by: 5 days", True, {"draft": True}),
        (ENGLISH, "Draft (not submitted)", False, {"draft": True}),
        (GERMAN, "Zur Bewertung abgegeben - 2 Tage 1 Stunde später - Bewertet", True, {}),
        (GERMAN, "Zur Bewertung abgegeben – 2 Tage spa\u0308ter", True, {}),
        (GERMAN, "Entwurf (nicht abgegeben) - 5 Tage später", True, {"draft": True}),
        (
            ENGLISH,
            "Submitted for grading - Extension granted until: Tuesday, 3 March 2026, 9:00 AM -  - ",
            False,
            {"due": "2026-03-03T09:00:00"},
        ),
    ],
)
def test_what_the_status_says(header, status, late, source):
    work = Submission("7", platform="moodle")
    roster(header.format(""), ["P 7", "Ann", status, "", "10", "", "2. Ma\u0308rz 2026, 13:05", "-"]).apply([work])
    assert (work.submitted_at, work.late, work.source) == (MARCH_2, late, source)


def test_a_reopened_attempt_does_not_date_the_earlier_one():
    work = Submission("7", platform="moodle")
    row = ["P 7", "Ann", "Reopened - 3 days late", "", "10", "", "2 March 2026, 13:05", "-"]
    roster(ENGLISH.format(""), row).apply([work])
    assert (work.submitted_at, work.late) == (None, None)


def test_a_due_time_that_moodle_overrides():
    work = [Submission(number, platform="moodle") for number in "123"]
    rows = [
        [f"P {number}", "", "Abgegeben", "", f"{day}. März 2026, 09:00", "", "", "10", "", "2. März 2026, 13:05", "-"]
        for number, day in zip("123", [1, 1, 4], strict=True)
    ]
    roster(GERMAN.format("Abgabebeginn,Fälligkeitsdatum,Letzte Abgabemöglichkeit,"), *rows).apply(work)
    assert [one.source.get("due") for one in work] == [None, None, "2026-03-04T09:00:00"]


def test_one_members_extension_is_the_teams():
    work = Submission("9", platform="moodle", source={"name": "Red"})
    statuses = ["Abgegeben - 1 Tag zu spät", "Abgegeben - Verlängertes Abgabeende bis: Dienstag, 3. März 2026, 23:59"]
    rows = [[f"P {n}", "", one, "Red", "", "10", "", "2. März 2026, 13:05", "-"] for n, one in enumerate(statuses, 1)]
    roster(GERMAN.format("Gruppe,"), *rows).apply([work])
    assert (work.late, work.source["due"]) == (False, "2026-03-03T23:59:00")


def matched(tmp_path, folders, people, group="Group,"):
    found = collect([lay_out(tmp_path, dict.fromkeys(folders, notebook()))], "coins").submissions
    rows = [[f"Participant {number}", name, "", *team] for number, (name, *team) in enumerate(people, 1)]
    matching = roster(ENGLISH.format(group), *rows).match(found)
    assert [list(one.read()) for one in found] == [["hw.ipynb"]] * len(found)
    return [person.student for team in matching.people.values() for person in team]


@pytest.mark.parametrize(
    ("folder", "team", "members"),
    [
        ("Team 1_3", "Team_1", ["1", "2"]),
        ("Team 1-1_3", "Team 1-1", ["1", "2"]),
        ("Ramp;D_3", "R&amp;D", ["1", "2"]),
        ("Ramp;D_3", "R&D", ["1", "2"]),
        ("Bayes Rule Club_3", "Bayes' Rule: Club", ["1", "2"]),
        (".NET_3", ".NET", ["1", "2"]),
        ("🚀_3", "🚀", ["1", "2"]),
        ("Default group", "Default group", ["1", "2"]),
        ("Red-Ann One_1", "Red", ["1"]),
        ("Team 11_3", "Team 1/1", []),
        ("Team Three_3", "Renamed", []),
    ],
)
@pytest.mark.parametrize("end", ["file/hw.ipynb", "file_/hw.ipynb", "file_hw.ipynb"])
def test_every_folder_of_a_team(tmp_path, folder, team, members, end):
    people = [("Ann One", team), ("Bo Two", team), ("Cy Three", "Team 11")]
    assert matched(tmp_path, [f"{folder}_assignsubmission_{end}"], people) == members


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("Participant_1", "Ann One"),
        ("Participant_1", "Participant 1 (Ann One)"),
        ("s001 Ann One_1", "Ann One"),
        ("Ann OBrien Jr._1", "Ann O'Brien Jr."),
        ("山田 花子_1", "山田 花子"),
    ],
)
def test_every_folder_of_a_student(tmp_path, folder, name):
    assert matched(tmp_path, [f"{folder}_assignsubmission_file/hw.ipynb"], [(name,)], group="") == ["1"]

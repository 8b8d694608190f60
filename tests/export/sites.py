"""Small models of how the platforms take an upload: Canvas and Moodle by their source, the others by their help."""

import csv
import re
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path


def canvas_name(name, user, attachment, file, late=False):
    """`user` is a number, or the five characters of an anonymous id."""
    who = [f"anon_{user}"] if isinstance(user, str) else [str(user)]
    shown = [] if isinstance(user, str) else [re.sub(r"\W", "", re.sub(r"_(\d+)_", r"\1", name).lower())]
    return "_".join([*shown, *["LATE"] * late, *who, str(attachment), file])


def canvas_reupload(path, uploads):
    """What each user is handed, as (name, content). `uploads` has the file's name by (user, attachment)."""
    handed = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            parts = [part for part in name.split("_") if part != "LATE"]
            numbers = [int(part) for part in parts if part.isdigit()]
            key = (parts[1], int(parts[2])) if parts[0] == "anon" else tuple(numbers[:2])
            if key in uploads and not parts[-1].startswith("link"):
                handed[key[0]] = uploads[key], archive.read(name)
    return handed


def canvas_import(path):
    """The scores by user and assignment. The identity columns must come in Canvas's own order."""
    with open(path, encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    start = header.index("Section") + 1
    assert re.fullmatch(r"Student,ID,(SIS Login ID,|SIS User ID,SIS Login ID,)?Section", ",".join(header[:start]))
    return {
        (int(row[1]), int(re.search(r"\((\d+)\)$", title)[1])): float(cell)
        for row in rows
        if "Points Possible" not in row[0]
        for title, cell in zip(header[start:], row[start:], strict=True)
    }


def blackboard_import(path):
    """The scores by username and column id. Every cell must be quoted, and every column have an id."""
    text = Path(path).read_text(encoding="utf-8")
    assert re.fullmatch(r'("([^"]|"")*"[,\n])+', text)
    scores = {}
    for row in csv.DictReader(text.splitlines()):
        for title in row.keys() - {"Last Name", "First Name", "Username", "Student ID"}:
            scores[row["Username"], int(title.rpartition("|")[2])] = float(row[title])
    return scores


def brightspace_import(path):
    """The scores by id and item. It refuses any other column, and a row that does not end in its mark."""
    scores = {}
    for row in csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()):
        assert row.popitem() == ("End-of-Line Indicator", "#")
        for title in row.keys() - {"OrgDefinedId", "Username"}:
            item = re.fullmatch(r"(.*) Points Grade( <.*>)?", title)[1]
            scores[row["OrgDefinedId"].lstrip("#"), item] = float(row[title])
    return scores


# What comes before a participant's number, the titles, the words for submitted, yes and no, and a time.
LANGUAGES = {
    "en": (
        "Participant ",
        "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),"
        "Last modified (grade),Feedback comments",
        ["Submitted for grading", "Yes", "No", "Monday, 2 March 2026, 1:05 PM"],
    ),
    "de": (
        "Teilnehmer/in",
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
        ["Zur Bewertung abgegeben", "Ja", "Nein", "Montag, 2. März 2026, 13:05"],
    ),
    "fr": (
        "Participant\xa0",
        "Identifiant,Nom complet,Statut,Note,Note maximale,La note peut être modifiée,"
        "Dernière modification\xa0(travail remis),Dernière modification\xa0(note),Feedback par commentaires",
        ["Remis pour évaluation", "Oui", "Non", "lundi 2 mars 2026, 13:05"],
    ),
    "zh": (
        "参与者",
        "识别码,全名,状态,成绩,最高成绩,成绩可以更改,最后修改（提交）,最后修改（评分）,反馈评语",
        ["已提交", "是", "否", "2026年03月2日 星期一 13:05"],
    ),
}


class Moodle:
    """One assignment out of 10 points. Each step takes an hour."""

    def __init__(self, language, names, locked=(), comment=""):
        self.prefix, titles, self.words = LANGUAGES[language]
        self.titles, self.names, self.locked = titles.split(","), names, locked
        self.grades, self.changed, self.files = {}, {}, {}
        self.comments = dict.fromkeys(names, comment)
        self.now = datetime.now()

    def worksheet(self):
        submitted, yes, no, time = self.words
        rows = [self.titles]
        for number, name in self.names.items():
            start = [f"{self.prefix}{number}", name, submitted, "", "10,00"]
            rows.append([*start, no if number in self.locked else yes, time, "-", self.comments[number]])
        return "\ufeff".encode() + "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows).encode()

    def upload_grades(self, path):
        """Returns the participants whose rows it skips."""
        self.now += timedelta(hours=1)
        identifier, _, _, grade, *_, modified, comments = self.titles
        skipped = []
        with open(path, encoding="utf-8", newline="") as stream:
            for row in csv.DictReader(stream):
                number = int(row[identifier].encode()[len(self.prefix.encode()) :])
                seen = datetime(1970, 1, 1)
                with suppress(ValueError):
                    seen = datetime.strptime(row[modified], "%A, %d %B %Y, %I:%M %p")
                stale = self.changed.get(number, seen) > seen + timedelta(minutes=1)
                if comments in row and not stale:
                    self.comments[number] = row[comments]
                if stale or number in self.locked or not 0 <= float(row[grade]) <= 10:
                    skipped.append(number)
                else:
                    self.grades[number], self.changed[number] = float(row[grade]), self.now
        return skipped

    def upload_feedback(self, path):
        self.now += timedelta(hours=1)
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                folder, _, file = name.partition("/")
                _, number, *plugin = folder.split("_", 4)
                if number.isdigit() and int(number) in self.names and plugin[:2] == ["assignsubmission", "file"]:
                    self.files[int(number)], self.changed[int(number)] = file, self.now

"""Runs the export command, and reads what it wrote."""

import csv

from click.testing import CliRunner

from bayesgrade.cli import main


def export(*arguments, sheet=None, status=0):
    if sheet is not None:
        with open("sheet.csv", "wb") as stream:
            stream.write(sheet)
        arguments += ("--sheet", "sheet.csv")
    done = CliRunner().invoke(main, ["export", *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def lines(path):
    with open(path, encoding="utf-8") as stream:
        return stream.read().splitlines()


def column(path, title):
    return [row[title] for row in csv.DictReader(lines(path))]

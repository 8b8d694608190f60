"""Paths from other computers, in an IPython shell with `supplied` installed."""

import json
import os
import subprocess
import sys

import pytest

FILES = {
    "inputs/values.csv": "v\n2\n3\n5\n",
    "inputs/café.txt": "4",
    "train/labels.csv": "1",
    "train/x.csv": "2",
    "test/x.csv": "3",
    "config.json": "{}",
    "inputs/empty.db": "",
}
SHELL = """
import json, os, sys
from pathlib import Path
from IPython.core.interactiveshell import InteractiveShell
import numpy, pandas
from bayesgrade.kernel.inside import supplied

def main(names, cases):
    shell, work, notes, results = InteractiveShell.instance(), Path.cwd(), [], {}
    supplied.install(work, names, lambda *note: notes.append(note), sys.exit)
    shell.run_cell("import glob, io, os, shutil, numpy as np, pandas as pd; from pathlib import Path")
    for case in cases:
        os.chdir(work)
        notes.clear()
        ran = shell.run_cell(case)
        results[case] = [ran.result if ran.success else type(ran.error_in_exec).__name__, list(notes)]
    Path(os.environ["HOME"], "results").write_text(json.dumps(results, default=int))

main(*json.loads(sys.argv[1]))
"""


@pytest.fixture
def run(tmp_path):
    def run(cases):
        """For each cell, its value or its error's type, and the notes that it caused."""
        for name, text in FILES.items():
            (tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "work" / name).write_text(text)
        (home := tmp_path / "home").mkdir()
        command = [sys.executable, "-c", SHELL, json.dumps([list(FILES), list(cases)])]
        subprocess.run(command, cwd=tmp_path / "work", env=os.environ | {"HOME": str(home)}, check=True)
        return json.loads((home / "results").read_text())

    return run


def test_another_computers_path_reads_the_supplied_file(run):
    paths = [
        r"C:\Users\me\Downloads\hw1\inputs\values.csv",
        "C:/Users/me/values.csv",
        "/Users/me/Desktop/values.csv",
        "/content/drive/MyDrive/hw1/inputs/values.csv",
        "~/Downloads/values (1).csv",
        "../data/values.csv",
        r"inputs\values.csv",
        "Inputs/Values.CSV",
        "values.csv",
        "data/Copy of values.csv",
    ]
    notes = {f"pd.read_csv({path!r}).v.sum()": [[path, "inputs/values.csv"]] for path in paths}
    drive = "/content/drive/MyDrive/hw1"
    others = {
        f"len(open(r'{paths[0]}').read())": 8,
        f"len(open(file='{paths[1]}', mode='rb').read())": 8,
        f"len((Path('{drive}') / 'values.csv').read_text())": 8,
        f"np.loadtxt('{drive}/values.csv', skiprows=1).sum()": 10,
        f"np.genfromtxt(r'{paths[0]}', skip_header=1).sum()": 10,
        f"np.loadtxt(fname=r'{paths[0]}', skiprows=1).sum()": 10,
        f"import sqlite3; sqlite3.connect('{drive}/empty.db').execute('select 1').fetchone()": [1],
        "open('cafe\\u0301.txt').read()": "4",
        f"open('{drive}/test/x.csv').read()": "3",
        f"os.path.exists('{drive}/values.csv') and Path(r'{paths[0]}').is_file()": True,
        "os.path.getsize('INPUTS/values.csv')": 8,
        f"sorted(os.listdir('{drive}/train'))": ["labels.csv", "x.csv"],
        f"[open(name).read() for name in glob.glob('{drive}/test/*.csv')]": ["3"],
        f"[path.read_text() for path in Path('{drive}/test').glob('*.csv')]": ["3"],
        f"os.chdir('{drive}/test'); open('x.csv').read()": "3",
        "os.chdir(r'C:\\Users\\me\\hw1'); open('train/x.csv').read()": "2",
        "%cd /content/drive/My Drive/hw1\nopen('train/x.csv').read()": "2",
        "os.chdir('../data'); open('train/x.csv').read()": "2",
        r"[open(name).read() for name in glob.glob(r'C:\Users\me\test\*.csv')]": ["3"],
        "%reset -f\nopen('/Users/me/labels.csv').read()": "1",
        "from google.colab import drive\ndrive.mount('/content/drive', force_remount=True)\n1": 1,
        "from google.colab import files\nfiles.upload()['labels.csv'].decode()": "1",
    }
    results = run([*notes, *others])
    assert {case: results[case] for case in notes} == {case: [10, note] for case, note in notes.items()}
    assert {case: results[case][0] for case in others} == others
    assert results[next(iter(others))][1] == []  # that path has had its note


def test_nothing_else_changes(run):
    missing = "FileNotFoundError"
    cases = {
        "open('/Users/me/x.csv')": missing,  # either of two
        "open('test/labels.csv')": missing,
        "open('values2.csv')": missing,
        "with open('/Users/me/values.csv', 'w') as file: file.write('own')\nopen('/Users/me/values.csv').read()": "own",
        "open('/Users/you/values.csv', 'r+')": missing,
        "os.remove('/Users/you/values.csv')": missing,
        "open(os.path.expanduser('~/.tool/config.json'))": missing,
        "import sqlite3; sqlite3.connect('empty.db'); 'empty.db' in os.listdir()": True,
        "os.chdir('results')": missing,
        "os.listdir('/no/such/folder')": missing,
        "os.path.exists('clean/values.csv') or os.path.exists('inputs/values (1).csv')": False,
        "os.path.exists('/content') or os.path.exists('../config.json')": False,
        "Path('values.csv').write_text('own'); open('values.csv').read()": "own",
        "shutil.copytree('train', 'again'); shutil.rmtree('again'); os.path.exists('again')": False,
        "try:\n    import google.colab\n    place = 'Colab'\nexcept ImportError:\n    place = 'here'\nplace": "here",
        "import sys; 'google.colab' in sys.modules": False,
        "open('inputs/values.csv').read()": FILES["inputs/values.csv"],
    }
    assert run(cases) == {case: [result, []] for case, result in cases.items()}


def test_pandas_and_sqlite_save_into_folders_that_are_not_here(run):
    table = "import pandas as pd; pd.DataFrame({'a': [7]}).to_csv('/content/a.csv'); "
    table += "int(pd.read_csv('/content/a.csv').a[0])"
    database = "import sqlite3; sqlite3.connect('/content/a.db').execute('CREATE TABLE t AS SELECT 7'); "
    database += "sqlite3.connect('/content/a.db').execute('SELECT * FROM t').fetchone()[0]"
    assert run([table, database]) == {table: [7, []], database: [7, []]}

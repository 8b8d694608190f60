import random
import re
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intake.downloads import download, lay_out, notebook, zipped

from bayesgrade.errors import GraderError, Unreadable, UserError
from bayesgrade.intake import collect, folder_name
from bayesgrade.intake.submission import MAX_BYTES, MAX_FILES

A = notebook("a = 1")


def only(folder, files):
    (found,) = collect([lay_out(folder, files)], "coins").submissions
    return found


def patched(data, offset, value):
    """With a field of the first entry in the zip's directory changed."""
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + value + data[start + len(value) :]


def test_nested_zips_are_opened_and_junk_dropped(tmp_path):
    inner = zipped({"./hw.ipynb": A, "__MACOSX/._hw.ipynb": "", "__zip_filename__": "", "a/": "", "a/data.csv": "1"})
    found = only(tmp_path, {"s001/a.zip": zipped({"b.ZIP": inner})})
    assert found.read() == {"a.zip/b.ZIP/hw.ipynb": A, "a.zip/b.ZIP/a/data.csv": b"1"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *[(zipped({name: A}), "leaves") for name in ["../a.ipynb", "/a.ipynb", "a/../../b", "..\\a", "C:\\a"]],
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"hw.ipynb": A})})})}), "nested"),
        (zipped({str(number): "" for number in range(MAX_FILES + 1)}), "2,000 files"),
        (patched(zipped({"hw.ipynb": A}), 24, struct.pack("<I", MAX_BYTES + 1)), "256 MB"),
        (patched(zipped({"hw.ipynb": A}), 8, b"\x01"), "password"),
        (patched(zipped({"hw.ipynb": A}), 16, b"abcd"), "damaged"),
        (zipped({"hw.ipynb": A}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"hw.ipynb": A})[:60], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_archives(tmp_path, data, cause):
    with pytest.raises(Unreadable, match=cause):
        only(tmp_path, {"s001.zip": data}).read()


def test_an_entry_that_understates_its_size_is_not_expanded(tmp_path):
    found = only(tmp_path, {"s001.zip": patched(zipped({"hw.ipynb": bytes(2**24)}), 24, struct.pack("<I", 100))})
    tracemalloc.start()
    with pytest.raises(Unreadable, match="damaged"):
        found.read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**21


def test_damaged_zips_never_crash(tmp_path):
    rng, outcomes = random.Random(1), set()
    for number in range(600):
        data = bytearray(zipped(download("blackboard", A, zipped({"hw.ipynb": A}))))
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        folder = lay_out(tmp_path / str(number), {"s001.zip": bytes(data), "s002.ipynb": A})
        with suppress(UserError):
            for submission in collect([folder if number % 2 else folder / "s001.zip"], "coins").submissions:
                try:
                    outcomes.add(type(submission.read()))
                except Unreadable:
                    outcomes.add(Unreadable)
    assert outcomes == {dict, Unreadable}


def test_too_much_data_costs_the_data_and_not_the_grade(tmp_path):
    lay_out(tmp_path, {"s001/hw.ipynb": A, "s001/small.csv": "1"})
    with open(tmp_path / "s001/large.csv", "wb") as stream:
        stream.truncate(MAX_BYTES)
    found = only(tmp_path, {})
    assert found.read() == {"hw.ipynb": A, "small.csv": b"1"}
    assert "large.csv" in found.notes[0]


def test_a_file_that_vanishes_is_not_the_students_fault(tmp_path):
    found = only(tmp_path, {"s001.ipynb": A})
    (tmp_path / "s001.ipynb").unlink()
    with pytest.raises(GraderError):
        found.read()


def test_the_digest_follows_support_files(tmp_path):
    digests = [only(tmp_path, {"s001/hw.ipynb": A, "s001/a.py": text}).digest for text in ["1", "2", "1"]]
    assert digests[0] == digests[2] != digests[1]


def test_plain_ids_keep_their_folder_name():
    assert [folder_name(student) for student in ["s001", "101", "a_b-c"]] == ["s001", "101", "a_b-c"]


@settings(derandomize=True, database=None)
@given(st.sets(st.text() | st.sampled_from(["s001", "S001", "..", "con", "grades.csv", "a/b", "a-b", "a" * 300])))
def test_folder_names_are_safe_and_distinct(students):
    names = {folder_name(student).casefold() for student in students}
    assert len(names) == len(students)
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_+-]{0,63}", name) and name != "con" for name in names)

"""The built-in lessons that are one marked notebook each."""

import stat

import pytest

from bayesgrade.carried.pack import pack
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release


def test_the_seed_is_the_users_own_and_stays(tmp_path, monkeypatch):
    before, seeds = set(load("ab-test").folder.iterdir()), []
    for user in ("a", "a", "b"):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / user))
        seeds.append(load("ab-test").private_seed)
    assert seeds[0] == seeds[1] != seeds[2] == load(load("ab-test").path).private_seed
    assert stat.S_IMODE((tmp_path / "a/bayesgrade").stat().st_mode) == 0o700
    assert set(load("ab-test").folder.iterdir()) == before


def test_a_folder_of_the_same_name_is_not_taken_for_the_lesson(tmp_path, monkeypatch):
    (tmp_path / "sampling").mkdir()
    (tmp_path / "sampling/solution.ipynb").write_bytes(load("sampling").path.read_bytes())
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=r"write \./sampling"):
        load("sampling")


@pytest.mark.parametrize(("name", "noted"), [("ab-test", ["visitors", "densities", "reading"]), ("sampling", [])])
def test_a_release_has_every_self_check_no_solution_and_no_doubt(tmp_path, name, noted):
    exercise, notes = load(name), []
    *texts, carried = release(exercise, tmp_path, notes.append)
    released = "".join(path.read_text("utf-8") for path in texts)
    assert carried.read_bytes() == pack(texts[-1].read_bytes())  # the key, and what every handout holds
    assert [note.split()[0] for note in notes] == noted
    for mark in exercise.marks:
        assert f'bayesgrade.check("{mark.question}")' in exercise.starter_code()
        lines = [line.strip() for line in exercise.code[mark.cell].splitlines()]
        assert not [line for line in lines if line.startswith("return ") and line.partition('"')[0][:40] in released]
    assert "# cases" not in released and str(exercise.private_seed) not in released
    assert not any(written.answer[:30] in released for written in exercise.written.values())


def test_the_starters_code_is_known_without_running_the_solution(monkeypatch):
    exercise = load("sampling")
    monkeypatch.setattr(type(exercise), "key", lambda *_: pytest.fail("A key was built."))
    assert any("def metropolis(" in cell for cell in exercise.starter_code())

import pytest
from click.testing import CliRunner

from bayesgrade import sandbox
from bayesgrade.cli import main


def doctor(machine, **env):
    return machine.run("-m", "bayesgrade", "doctor", **env)


@pytest.mark.parametrize("machine", ["ordinary-4"], indirect=True)
def test_reports_what_holds_and_what_an_old_abi_costs(machine, public):
    public.chmod(0o777)
    done = doctor(machine, TMPDIR=str(public))
    assert done.returncode == 0, done.stderr
    assert "Landlock (ABI 4)" in done.stdout and "fork server" in done.stdout
    assert done.stdout.count("holds") == 10 and "OPEN" not in done.stdout
    assert list(public.iterdir()) == []


@pytest.mark.parametrize("machine", ["container-0"], indirect=True)
def test_names_the_gaps_of_a_separate_user(machine):
    done = doctor(machine)
    assert done.returncode == 0, done.stderr
    assert "holds    Answers and submissions" in done.stdout and "OPEN     /dev/shm" in done.stdout


@pytest.mark.parametrize("machine", ["ordinary-0"], indirect=True)
def test_says_what_to_do_where_nothing_confines(machine):
    done = doctor(machine)
    assert done.returncode == 1
    assert all(words in done.stdout for words in ("Landlock is missing", "Only root", "docker run", "--no-sandbox"))


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_are_told_that_it_needs_linux(monkeypatch, tmp_path, platform):
    monkeypatch.setattr(sandbox, "sys", type("sys", (), {"platform": platform}))
    done = CliRunner().invoke(main, ["doctor"])
    assert done.exit_code == 1 and "needs Linux" in done.output
    with pytest.raises(sandbox.CannotConfine, match="--no-sandbox"):
        sandbox.Sandbox("landlock", [])
    sandbox.Sandbox("none", []).enter(tmp_path)


def test_a_bad_cap_is_an_error(machine):
    done = doctor(machine, BAYESGRADE_LANDLOCK_ABI="four")
    assert done.returncode == 2 and "must be a whole number" in done.stderr

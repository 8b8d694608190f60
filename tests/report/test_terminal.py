import io
import sys

from report.samples import full_result, question, result

from bayesgrade.report.terminal import progress, show_class, show_result

HOSTILE = "[bold]x[/red] :smile: \x1b]0;title\x07\x1b[2J\rover\nScore: 99"


def test_check_prints_every_finding(capsys):
    graded = full_result()
    show_result(graded)
    out = capsys.readouterr().out
    for q in graded.questions:
        for text in (q.name, q.reason, q.hint or "", q.call, q.got, q.expected, q.error, q.credit, q.comment):
            assert all(line in out for line in text.splitlines())
    assert graded.notes[0] in out
    assert "Score: 4.5 / 14\n3.5 of 8 automatic points" in out


def test_an_unreadable_file_gets_its_cause_and_no_score(capsys):
    show_result(result(status="unreadable", score=None, message="It is a PDF."))
    out = capsys.readouterr().out
    assert "It is a PDF." in out
    assert "0" not in out


def test_students_text_is_inert(capsys):
    graded = result(question(got=HOSTILE, error=HOSTILE), student=HOSTILE, notes=[HOSTILE])
    broken = result(status="unreadable", student=HOSTILE, message=HOSTILE)
    show_result(graded)
    show_result(broken)
    show_class([graded, broken])
    out = capsys.readouterr().out
    assert out.count("[bold]x[/red] :smile:") == 7
    assert not set(out) & set("\x1b\x07\r")
    assert "\nScore: 99" not in out


def test_a_small_class_is_listed(capsys):
    show_class([full_result()])
    assert "s001 (Student One) 4.5 / 14 3.5 / 8 draw, markov_blanket" in " ".join(capsys.readouterr().out.split())


def test_a_large_class_is_summed_up(capsys):
    def results():
        for i in range(2000):
            yield result(question(status="passed", score=3) if i % 4 else question(), student=f"s{i}")
        yield from [result(status="unreadable", score=None)] * 100
        yield result(status="grader-error", score=None, student="last", message="No kernel.")

    show_class(results())
    out = capsys.readouterr().out
    assert len(out.splitlines()) < 50
    assert "draw 1,500 75%" in " ".join(out.split())
    assert "grader-error: last: No kernel." in out
    assert "2,101 submissions: 2,000 graded, 100 unreadable, 1 grader-error." in out


def test_a_narrow_encoding_loses_only_signs(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    show_result(full_result())
    assert b"binomial_pmf  2 / 2  Passed" in sys.stdout.buffer.getvalue()


def test_the_bar_shows_only_on_a_terminal(capsys, monkeypatch):
    def run():
        with progress(3) as advance:
            advance()
            print("data")
        return capsys.readouterr()

    assert run() == ("data\n", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    out, err = run()
    assert out == "data\n"
    assert "1/3" in err


def test_the_line_of_a_hint_is_marked_in_its_code(capsys):
    show_result(full_result())
    lines = [line[13:] for line in capsys.readouterr().out.splitlines()]
    at = lines.index("cell 2")
    assert lines[at + 1 : at + 3] == ["  1 | def markov_blanket(net, node):", "> 2 |     return net[node]  # <b>"]


def test_a_question_without_points_is_not_scored(capsys):
    wrong_form = full_result().questions[0].model_copy(update={"status": "failed", "score": 0, "max_score": 0})
    show_result(result(wrong_form))
    assert "not scored" in capsys.readouterr().out

"""The app over HTTP, without a browser."""

import csv
from dataclasses import replace
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from gradebook.classes import HINT, give, hand_in, settings

from bayesgrade.export import publish
from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.gradebook.attempts import Attempts
from bayesgrade.gradebook.people import People
from bayesgrade.result import CodeLine, Outcome, ShownLine
from bayesgrade.review.app import create_app
from bayesgrade.review.publisher import Publisher

COPIED = "\n".join(
    f"def f{n}(a, b):\n    return [a * {n} + b ** k for k in range({n}) if k % 3 > a - b]" for n in range(2)
)
COPIED += "\ndef g(x):\n" + "".join(f"    x = sorted(x, key=abs)[{n}:] + [len(x) / {n + 2}]\n" for n in range(9))


@pytest.fixture
def site(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings(solution=[COPIED]))
        hand_in(book, "s001", "Same.", "0.7", code=["def mean(a, b):\n    return 0.7"])
        hand_in(book, "s002", "Same.", "0.7")
        hand_in(book, "s003", "Other.", "0.9", code=[COPIED.replace("x", "values")])
        hand_in(book, "s004", None)
        hand_in(book, "s005", status="unreadable")
        app = create_app(tmp_path, "token", Publisher(tmp_path))
        yield SimpleNamespace(book=book, app=app, client=app.test_client(), key=People(book).key)


def get(client, address):
    response = client.get(f"/token/{address}")
    if response.location:
        return get(client, response.location.removeprefix("./"))
    assert response.status_code == 200, address
    page = BeautifulSoup(response.text, "html.parser")
    page.address = response.request.url
    return page


def save(client, page, **fields):
    return client.post(page.address, data={"seen": page.find("input", {"name": "seen"})["value"], **fields})


def crawl(client):
    pages, pending = {}, ["./"]
    while pending:
        if (address := pending.pop()) not in pages:
            page = pages[address] = get(client, address.removeprefix("./"))
            links = [link["href"] for link in page.select("a[href]")]
            pending += [link for link in links if not link.startswith(("#", "http"))]
    return pages


def test_the_overview_counts_passes_mistakes_and_groups(site):
    text = " ".join(get(site.client, "").main.text.split())
    for expected in [
        "25% passed",
        "0 of 4 marked",
        f"1 mean {HINT}",
        "2mean The value is wrong. Got 0.7",
        "unreadable",
    ]:
        assert expected in text


def test_one_comment_reaches_everyone_with_the_same_behaviour(site):
    page = get(site.client, "next?question=mean")
    assert "return 0.7" in page.text
    assert save(site.client, page, comment="You hard-coded it.").status_code == 303
    comments = [result.questions[0].comment for result in site.book.results() if result.questions]
    assert comments == ["You hard-coded it.", "You hard-coded it.", "", ""]


def test_answers_with_the_same_cause_share_a_group_whatever_they_returned(site):
    for student, got, mistake, cause in [
        ("s001", "1", "misspelt", "A name is misspelt."),
        ("s002", "2", "misspelt", "A name is misspelt."),
        ("s003", "2", "walked", "A list is changed."),
        ("s004", "3", "raised", "This raises TypeError."),
        ("s005", "4", "raised", "This raises TypeError."),
    ]:
        line = ShownLine(cell=1, line=2, text=f"return {student}_total", marked=True)
        place = {"lines": [CodeLine(cell=1, line=2)], "excerpt": [line]}
        hand_in(site.book, student, got=got, mistake=mistake, hint=f"Line 2: {got}", cause=cause, **place)
    rows = get(site.client, "answers?question=mean").select("tr:has(td)")
    assert [row.td.text for row in rows] == ["2", "1", "1", "1"]
    assert "A name is misspelt." in rows[0].text
    page = get(site.client, "next?question=mean")
    assert "return s001_total" in page.text and "return s002_total" in page.text
    save(site.client, page, comment="Spelling.")
    assert [result.questions[0].comment for result in site.book.results()] == ["Spelling.", "Spelling.", "", "", ""]
    assert not any(result.flags for result in site.book.results())


def test_two_markers_get_different_answers(site):
    first, second = (get(site.app.test_client(), "next?question=why") for _ in range(2))
    assert first.find(id="answer").text != second.find(id="answer").text


def test_two_markers_do_not_overwrite_each_other(site):
    page = get(site.client, "next?question=why")
    assert save(site.app.test_client(), page, score="1").status_code == 303
    refused = save(site.client, page, score="3", comment="My long comment.")
    assert refused.status_code == 409 and "My long comment." in refused.text and "gave <strong>1<" in refused.text
    assert site.book.result("s001").score == 1
    assert save(site.client, get(site.client, page.address.partition("token/")[2]), score="3").status_code == 303
    assert site.book.result("s002").score == 3


def test_a_form_that_is_sent_twice_is_saved_once(site):
    page = get(site.client, "next?question=why")
    assert [save(site.client, page, score="1").status_code for _ in range(2)] == [303, 303]
    assert len(site.book.history("s001")) == 1


@pytest.mark.parametrize("score", ["", "nan", "1e0", "-1", "4", "1,000", "two", "1_0"])
def test_a_bad_score_is_refused_and_the_comment_kept(site, score):
    refused = save(site.client, get(site.client, "next?question=why"), score=score, comment="Keep me.")
    assert refused.status_code == 400 and "Keep me." in refused.text
    assert not site.book.marks("s001")


def test_a_changed_answer_returns_to_the_queue_with_its_old_mark(site):
    give(site.book, ["s001", "s002", "s003", "s004"], "why", score=1)
    assert "Every answer is marked" in get(site.client, "next?question=why").text
    hand_in(site.book, "s002", "Improved.", "0.7")
    page = get(site.client, "next?question=why")
    assert all(text in page.text for text in ["Improved.", "Same.", "changed after it was marked"])
    save(site.client, page, score="2,5")
    assert [(site.book.result(one).score, site.book.result(one).flags) for one in ("s001", "s002")] == [
        (1, []),
        (2.5, []),
    ]


@pytest.mark.parametrize(("action", "score"), [("keep-group", 1), ("leave-group", 2)])
def test_a_groups_score_can_be_settled_for_a_student_who_mended_the_code(site, action, score):
    give(site.book, ["s001", "s002"], "mean", score=1, reason="Half right.")
    hand_in(site.book, "s001", "Same.", "0.5")
    fields = {"question": "mean", "action": action, "seen": changes.stamp(site.book, ["s001"], "mean")}
    site.client.post(f"/token/student?id={site.key('s001')}", data=fields)
    assert (site.book.result("s001").score, site.book.result("s001").flags) == (score, [])
    assert site.book.result("s002").score == 1


def test_hidden_names_appear_on_no_page(site):
    give(site.book, ["s001"], "why", score=1)
    assert "Name of s001" in str(get(site.client, ""))
    site.client.post("/token/marker", data={"marker": "Zoë", "hide": "on"})
    pages = crawl(site.client)
    assert {"pair", "student", "feedback", "mark", "answers", "history"} <= {one.partition("?")[0] for one in pages}
    assert [address for address, page in pages.items() if "s00" in str(page)] == []
    assert pages["./"].find("input", {"name": "marker"})["value"] == "Zoë"


def test_users_text_stays_text(site):
    text = "<script>x</script><img src=x onerror=y>\"'><i id=out>"
    hand_in(site.book, text, "`" + text + "`", text, code=[COPIED + f"\n# {text}"])
    give(site.book, [text], "mean", "own", score=1, reason=text, comment=f"`{text}`")
    give(site.book, [text], "why", score=1, comment=f"`{text}`")
    for page in crawl(site.client).values():
        assert not page.select("script:not([src]), [onerror], #out")


def test_a_copy_of_the_reference_is_shown_beside_it(site):
    page = get(site.client, get(site.client, "similar").find("a", string="Compare")["href"])
    assert [heading.text for heading in page.select("h2")] == ["Name of s003 (s003)", "The reference solution"]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/toke/", {}),
        ("/tökén/", {}),
        ("/token/", {"Host": "other.example"}),
        ("/token/", {"Host": "localhost.other.example"}),
    ],
)
def test_pages_need_the_token_and_a_local_host(site, path, headers):
    response = site.client.get(path, headers=headers)
    assert response.status_code == 403 and "s001" not in response.text


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:8888", "null"])
def test_another_sites_form_is_refused(site, origin):
    page = get(site.client, "next?question=why")
    fields = {"seen": page.find("input", {"name": "seen"})["value"], "score": "3"}
    assert site.client.post(page.address, data=fields, headers={"Origin": origin}).status_code == 403
    assert site.client.post(page.address, data=fields, headers={"Origin": "http://localhost"}).status_code == 303


@pytest.mark.parametrize("address", ["student?id=x", "mark?question=why&group=x", "answers", "pair?first=", "nothing"])
def test_wrong_addresses_get_a_page(site, address):
    assert site.client.get(f"/token/{address}").status_code == 404


def test_files_follow_marks_and_keep_the_rubric_from_students(site):
    folder = site.book.folder
    publish.everything(site.book)
    untouched = (folder / "s003/feedback.html").stat()
    (folder / "s004/feedback.html").unlink()
    page = get(site.client, "next?question=why")
    save(site.client, page, score="1", comment="Well put.", rubric="Secret item: names the law.")
    publish.everything(site.book)
    feedback = (folder / "s002/feedback.html").read_text(encoding="utf-8")
    assert "Well put." in feedback and "ecret" not in feedback
    with open(folder / "grades.csv", encoding="utf-8-sig") as stream:
        assert [row["score"] for row in csv.DictReader(stream)] == ["1", "1", "", "", ""]
    index = BeautifulSoup((folder / "index.html").read_text(encoding="utf-8"), "html.parser")
    assert "2 of 4 marked" in index.text
    assert all((folder / link["href"]).is_file() for link in index.select("a"))
    assert (folder / "s003/feedback.html").stat().st_ino == untouched.st_ino


def ticked(page):
    return [box["value"] for box in page.select("input[name=to][checked]")]


def marks_on_why(site):
    return [
        (one.questions[1].score, one.questions[1].comment) for one in map(site.book.result, ["s001", "s002", "s003"])
    ]


@pytest.mark.parametrize("marked_first", [False, True])
def test_a_kept_mark_is_not_the_new_groups_and_a_save_changes_only_those_ticked(site, marked_first):
    give(site.book, ["s003"], "why", score=0, comment="Hers.")
    if marked_first:
        give(site.book, ["s001", "s002"], "why", score=3, comment="Theirs.")
    hand_in(site.book, "s003", "Same.", "0.9")
    fields = {"question": "why", "action": "keep-group", "seen": changes.stamp(site.book, ["s003"], "why")}
    site.client.post(f"/token/student?id={site.key('s003')}", data=fields)
    address = f"mark?question=why&group={site.book.bases('s001')['why'].work}"
    page = get(site.client, address)
    assert "marks differ" in page.text and "differs" in get(site.client, "answers?question=why").text
    assert (page.find("input", {"name": "score"})["value"], page.textarea.text.strip()) == (
        ("3", "Theirs.") if marked_first else ("", "")
    )
    assert save(site.client, page, score="1").status_code == 400
    save(site.client, page, score="2", comment="New.", to=ticked(page))
    assert marks_on_why(site) == [(2, "New."), (2, "New."), (0, "Hers.")]
    page = get(site.client, address)
    save(site.client, page, score="1", to=[box["value"] for box in page.select("input[name=to]")])
    assert marks_on_why(site) == [(1, "")] * 3 and "marks differ" not in get(site.client, address).text


def test_a_latecomer_gets_the_groups_mark_and_the_others_keep_theirs(site):
    give(site.book, ["s001", "s002"], "why", score=3, comment="Theirs.")
    give(site.book, ["s003", "s004"], "why", score=0)
    hand_in(site.book, "s003", "Same.")
    page = get(site.client, "next?question=why")
    assert "The answer of Name of s003 (s003) changed" in page.text and page.textarea.text.strip() == "Theirs."
    save(site.client, page, score="2", to=ticked(page))
    assert marks_on_why(site) == [(3, "Theirs."), (3, "Theirs."), (2, "")]


def test_staff_see_what_is_withheld_from_the_student(site):
    result = site.book.checked("s001")
    result.questions[0] = result.questions[0].model_copy(update={"public": False, "expected": "0.123456"})
    changes.record(site.book, site.book.entry("s001"), Outcome(result=result))
    for revealed in False, True, False:
        changes.configure(site.book, settings(revealed=revealed))
        publish.everything(site.book)
        theirs = get(site.client, f"feedback?id={site.key('s001')}").text
        assert (
            ("0.123456" in theirs) == ("0.123456" in (site.book.folder / "s001/feedback.html").read_text()) == revealed
        )
        assert "0.123456" in get(site.client, f"student?id={site.key('s001')}").text


def test_every_page_opens_while_work_is_pending(site):
    give(site.book, ["s001"], "", "own", score=4, reason="By hand.")
    for student in "s001", "s006":
        new = replace(site.book.entry("s001"), student=student, digest="new", inputs="new", origin="second.ipynb")
        Attempts(site.book).offer(new)
    pages = crawl(site.client)
    assert [row.select("td")[1].text for row in pages["./"].select("#students tr") if "pending" in row.text] == [
        "–"
    ] * 2
    assert "waiting to be graded" in pages[f"student?id={site.key('s006')}"].text
    assert "second.ipynb" in pages[f"student?id={site.key('s001')}"].text


def test_a_student_whose_grade_is_outdated_can_be_given_a_final_score(site):
    changes.configure(site.book, settings(grading="2"))
    page = crawl(site.client)[address := f"student?id={site.key('s001')}"]
    assert "which gave 0 of 5" in page.text and "– / 5" in page.text
    fields = {"question": "", "seen": page.find("input", {"name": "seen"})["value"], "score": 3, "reason": "Lost."}
    assert site.client.post(f"/token/{address}", data=fields).status_code == 303
    assert site.book.result("s001").final_score == 3

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import nh3
import pytest
from report.samples import full_result, question, result

from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.report.inline import question_html
from bayesgrade.report.notebook import notebook_html
from bayesgrade.report.page import feedback_page
from bayesgrade.result import Chart, Graph

ATTACKS = [
    "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">",
    "<img src='URL'><img srcset='URL 1x'><video poster='URL'></video><iframe src='URL'></iframe>\n\n![a](URL)",
    "<link rel=stylesheet href='URL'><style>@import 'URL';.score{display:none}</style><table background=URL>",
    "<meta http-equiv=refresh content='0;URL'><base href='URL'><form action='URL'><button>FAKE</button></form>",
    "<svg xmlns='http://www.w3.org/2000/svg' onload=\"document.title='ran'\"><image href='URL'/></svg>",
    "<p class='score' id='notebook' style='position:fixed;top:0;background:url(URL)'>FAKE</p><dialog open>FAKE",
    "</pre></title></div></div></div></section></main><h1>FAKE</h1><plaintext>",
    "<li><div><section><li></li></section></div></li>" * 5 + "FAKE",
    "<math><mtext><table><mglyph><style><!--</style><img title='--><img src=URL>'>",
    r"$\href{URL}{a}\style{position:fixed}{a}\text{</math><img src='URL'>}\raise{900em}{\text{FAKE}}\hspace{-99em}$",
    "\"'><b>{{ 7 * 7 }}\u202e\ud800 " + "W" * 300,
    "$" + "x+" * 200 + "x$\n\n$$" + "x+" * 200 + "x$$\n\n" + "|wide" * 40 + "\n" + "|-" * 40,
]

# The least contrast between any text and what lies behind it.
CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
  const paint = colour => { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); };
  const light = () => [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3)
    .reduce((sum, v, i) => sum + [.2126, .7152, .0722][i] * ((v / 255 + .055) / 1.055) ** 2.4, .05);
  const styles = e => e ? [...styles(e.parentElement), getComputedStyle(e)] : [];
  const texts = [...document.querySelectorAll('body *')]
    .filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()));
  return Math.min(...texts.map(e => {
    pen.globalAlpha = 1;
    paint('white');
    styles(e).forEach(style => paint(style.backgroundColor));
    const behind = light();
    pen.globalAlpha = styles(e).reduce((all, style) => all * style.opacity, 1);
    paint(getComputedStyle(e).color);
    return Math.max(behind / light(), light() / behind);
  }));
}"""


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    yield page
    page.close()


@pytest.fixture
def show(page, tmp_path):
    def show(html):
        path = tmp_path / "feedback.html"
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return " ".join(page.inner_text("body").split())

    return show


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.hits.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hits, server.url = [], f"http://127.0.0.1:{server.server_port}/a"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def hostile_page(url):
    questions, cells = [], []
    attacks = [attack.replace("URL", url) for attack in ATTACKS]
    for i, attack in enumerate(attacks):
        fields = dict.fromkeys(["title", "reason", "hint", "call", "got", "expected", "error", "credit"], attack)
        graph = Graph(
            caption=attack, parents={attack: [], **{f"Node {i}": [] for i in range(9)}}, marks={attack: attack}
        )
        picture = graph if i % 2 else Chart(caption=attack, x_label=attack, traces=[])
        questions.append(question(attack, picture=picture, override=attack, **fields))
        questions.append(question("w", "manual", None, answer=attack, comment=attack))
        kinds = ["text/html", "image/svg+xml", "image/png", "text/latex", "text/markdown", "text/plain"]
        outputs = [{"output_type": "display_data", "data": {kind: attack}} for kind in kinds]
        cells += [Cell("markdown", attack), Cell("raw", attack), Cell("code", attack, outputs=outputs)]
    name = "".join(attacks).replace("FAKE", "")
    graded = result(*questions, student=name, name=name, files=[name], notes=[name])
    return feedback_page(graded, notebook_html([Notebook(name, cells)]))


def test_the_page_shows_every_finding(show, page):
    graded = full_result()
    text = show(feedback_page(graded, notebook_html([Notebook("a.ipynb", [Cell("code", "x = 1")] * 2)])))
    assert "4.5 of 14 points 3.5 of 8 automatic points" in text
    for q in graded.questions:
        for part in (q.name, q.title, q.reason, q.hint or "", q.call, q.got, q.expected, q.error, q.credit, q.comment):
            assert " ".join(part.replace("`", "").split()) in text
    assert "Awaiting a mark" in text
    assert "own kernel" not in text
    assert page.locator(".bg-answer math").count() == 1
    assert page.get_by_role("img", name=re.compile("^(Chart|Network): ")).count() == 2
    assert page.get_by_role("link", name="cell 2", exact=True).count() == 2  # in a note and in an error
    assert page.evaluate("[...document.links].every(a => document.querySelector(a.hash))")
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0


@pytest.mark.parametrize("status", ["unreadable", "grader-error"])
def test_no_score_is_never_a_zero(show, status):
    text = show(feedback_page(result(question(), status=status, score=None, student="s", message="The cause."), ""))
    assert "The cause." in text
    assert not re.search(r"\d", text)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"late": True, "late_penalty": 1, "final_score": 2}, ["2 of 3 points Late", "3 points earned, less a late"]),
        ({"late_penalty": 1, "deadline": "Due Monday."}, ["3 of 3 points", "Due Monday.", "not yet taken off"]),
        ({"final_score": 0, "override": "Agreed.", "comment": "*See* me."}, ["0 of 3 points", "Agreed.", "See me."]),
        ({"status": "unreadable", "score": None, "final_score": 1, "override": "Oral."}, ["1 of 3 points", "Oral."]),
        ({"outside_judge": False}, ["inside the notebook's own kernel"]),
    ],
)
def test_what_the_gradebook_adds(show, fields, expected):
    text = show(feedback_page(result(question(status="passed", score=3), flags=["For staff."], **fields), ""))
    assert [part for part in expected if part not in text] == []
    assert "For staff." not in text


def test_a_changed_score_says_why(show):
    text = show(feedback_page(result(question(score=3, auto_score=0, override="A typo.")), ""))
    assert "Set by a marker 3 of 3" in text
    assert "A typo. (The checks gave 0.)" in text


def test_hostile_work_is_inert_even_without_the_policy(show, page, server):
    html, policies = re.subn('<meta http-equiv="Content-Security-Policy"[^>]*>', "", hostile_page(server.url))
    assert policies == 1
    assert "0 of 72 points" in show(html)
    assert server.hits == []
    assert page.title() != "ran"
    assert page.locator("script, iframe, form, base, dialog, body style, .prose [style], .prose [id]").count() == 0
    assert [page.locator(only).count() for only in ("h1", ".score:visible", "#notebook", "main > footer")] == [1] * 4
    assert page.locator("main > .notebook > .cell").count() == 3 * len(ATTACKS)
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    page.evaluate("document.querySelectorAll('.notebook, .bg-question, nav').forEach(frame => frame.remove())")
    assert "FAKE" not in page.inner_text("body")


def test_the_policy_stops_what_a_faulty_sanitiser_would_let_through(show, page, server):
    raw = f"<img src='{server.url}'><script>document.title='ran'</script>"
    show(feedback_page(full_result(), raw))
    assert (server.hits, page.title() == "ran") == ([], False)
    show(raw)
    assert "/a" in server.hits
    assert page.title() == "ran"


@pytest.mark.parametrize(("media", "scheme"), [("screen", "light"), ("screen", "dark"), ("print", "dark")])
def test_text_has_enough_contrast(show, page, browser, media, scheme):
    if browser.browser_type.name == "firefox" and (media, scheme) != ("screen", "light"):
        pytest.skip("Playwright cannot set Firefox's medium or colour scheme")
    outputs = [{"output_type": "stream", "name": "stderr", "text": "a"}, {"output_type": "error", "ename": "E"}]
    cells = [Cell("code", "def f(): return 1, 'a'  # b", outputs=outputs)]
    page.emulate_media(media=media, color_scheme=scheme)
    show(feedback_page(full_result(), notebook_html([Notebook("a", cells)])))
    contrast = page.evaluate(CONTRAST)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(media="screen", color_scheme="light")
    assert contrast >= 4.5
    assert (int(re.search(r"\d+", background)[0]) < 50) == ((media, scheme) == ("screen", "dark"))


@pytest.mark.parametrize("theme", ["background:#fff;color:#212121", "background:#111;color:#fff"])
def test_a_verdict_suits_either_theme_of_jupyter(show, page, theme):
    fragments = "".join(question_html(q) for q in full_result().questions)
    assert "Where does your range start?" in show(f'<meta charset="utf-8"><body style="{theme}">{fragments}')
    assert page.evaluate(CONTRAST) >= 4.5


def test_partial_credit_is_named_once():
    assert feedback_page(full_result(), "").count("Partial credit") == 1


def test_the_line_of_a_hint_is_marked_on_its_card_and_in_the_notebook(page, show):
    cells = [Cell("markdown", "Task"), Cell("code", "def markov_blanket(net, node):\n    return net[node]\nx = 1")]
    show(feedback_page(full_result(), notebook_html([Notebook("a.ipynb", cells)])))
    assert page.inner_text(".bg-code mark").strip() == "return net[node]  # <b>"
    assert page.get_attribute(".bg-code a", "href") == "#cell-2"
    marked = "lines => lines.map(it => getComputedStyle(it).boxShadow != 'none')"
    assert page.eval_on_selector_all("#cell-2 .line", marked) == [False, True, False]


def test_a_verdict_reads_well_in_an_untrusted_notebook(show, page):
    """Jupyter keeps the text of an <svg>, and neither its drawing nor a <style>."""
    questions = full_result().questions
    kept = {"*": {"style", "src", "width"}}
    fragments = nh3.clean("".join(map(question_html, questions)), url_schemes={"data"}, attributes=kept)
    text = show(f'<meta charset="utf-8"><style>dt, dd {{ float: left }}</style>{fragments}')  # as JupyterLab has
    lefts = page.evaluate(
        "[...document.querySelectorAll('dt')].filter(it => !it.closest('details')).map(it => it.offsetLeft)"
    )
    assert len(lefts) > 2 and len(set(lefts)) == 1
    assert "Hint " in text and "Yours" not in text
    widths = page.evaluate("[...document.images].map(it => it.naturalWidth && it.width)")
    assert len(widths) == sum(bool(it.picture) for it in questions) > 0 and min(widths) > 100

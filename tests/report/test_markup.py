import html
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.samples import PIXEL

from bayesgrade.report.markup import backticks, fragment, highlight, highlight_lines, markdown

LESSONS = sorted(Path(__file__).parents[2].glob("exercises/*/lesson.md"))


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", str(markup)))


@pytest.mark.parametrize(
    ("source", "display", "shown"),
    [
        (r"a $\theta_1 * x_2 * y$ b", "inline", "θ1*x2*y"),
        (r"$\arg\max_x \arg z$", "inline", "arg\u2009maxxargz"),
        (r"$a \not= b \not\perp\!\!\!\perp c$", "inline", "a≠b⟂\u0338c"),
        (r"$ a<b $", "inline", "a<b"),
        (r"\(a^2\)", "inline", "a2"),
        (r"\[a = b\]", "block", "a=b"),
        (r"$\mathbb{E}\mathbb{R}\mathbf{x}$", "inline", "𝔼ℝ𝐱"),
        (r"$\text{<b>}$", "inline", "<b>"),
        ("so\n$$\na\n+ b\n=\nc\n$$\nthen", "block", "a+b=c"),
        ("so \\begin{align}a &= b \\\\[2pt] c &= d \\label{x}\\end{align}", "block", "a=bc=d"),
        ("$$\\begin{aligned}a &= b\\end{aligned}$$", "block", "a=b"),
        ("\\begin{equation*}a\\end{equation*}", "block", "a"),
        ("| p |\n|---|\n| $P(a|b)$ |", "inline", "P(a|b)"),
    ],
)
def test_maths(source, display, shown):
    (found,) = re.findall(r'<math display="(\w+)">(.*?)</math>', str(markdown(source)))
    assert (found[0], text_of(found[1]).replace("∗", "*")) == (display, shown)


@pytest.mark.parametrize(
    "source", [r"$\frac{a$", r"$\frac{a}$", r"$\thetta$", "$x^$", r"$\def\a{\a\a}\a$", r"$\left($"]
)
def test_broken_maths_shows_as_source(source):
    assert markdown(source) == f'<p><code class="latex">{source}</code></p>\n'


@pytest.mark.parametrize("source", ["`$a$`", "```\n$a$\n```", "    $a$", r"\$a\$", "```python\n'$a$'\n```"])
def test_dollars_in_code_or_escaped_are_not_maths(source):
    assert "$a$" in text_of(markdown(source))


@pytest.mark.parametrize(
    "source", ["if k<n then p>0", "a<b and c>d", "the <posterior> narrows", "a <style> or <script> ends nothing"]
)
def test_words_between_angle_brackets_are_kept(source):
    assert text_of(markdown(source)) == source + "\n"


def test_tags_in_a_sentence_still_format():
    assert markdown("x<SUB>1</SUB><br/><font color=red>y</font><!-- z -->") == "<p>x<sub>1</sub><br>y</p>\n"


def test_prices_are_not_maths():
    assert text_of(markdown("From $5 to $10, $x$.")) == "From $5 to $10, x.\n"
    assert text_of(markdown("From $5 to $10.\n\n$$x$$")) == "From $5 to $10.\nx\n"


@pytest.mark.parametrize("source", ["![a](attachment:my%20a.png)", '<img src="attachment:my a.png" alt="a">'])
def test_attachments_are_shown(source):
    assert f'<img src="data:image/png;base64,{PIXEL}" alt="a">' in markdown(source, {"my a.png": {"image/png": PIXEL}})


def test_a_large_pasted_image_does_not_count_as_long_text():
    address = "data:image/png;base64," + "A" * 500_000
    assert markdown(f"**b** ![a]({address})") == f'<p><strong>b</strong> <img src="{address}" alt="a"></p>\n'


@pytest.mark.parametrize("address", ["http://127.0.0.1/a.png", "//127.0.0.1/a", "a.png", "attachment:b"])
def test_an_image_from_elsewhere_is_shown_as_its_address(address):
    for source in f"![mine]({address})", f"<img width=90 src='{address}'>":
        assert f"<em>[Image not included: {address}]</em>" in markdown(source)


def test_data_that_is_no_image_is_named_not_shown():
    assert fragment('<img src="data:text/html,x" alt="a<b">') == "<em>[Image not included: a‹b]</em>"


def test_only_links_to_the_web_stay():
    rendered = markdown("[a](https://example.org/?a&b) [b](/logout) [c](#notebook) <a href='javascript:x'>d</a>")
    assert re.findall('href="([^"]*)"', str(rendered)) == ["https://example.org/?a&amp;b"]


@pytest.mark.parametrize(
    "source",
    [
        "[a]: http://" + "x" * 9000 + "\n\n" + "[a] " * 2000,
        "<p>" + "".join(f"<b a={i}>" for i in range(900)) + "<p>x" * 2000,
        '<p><a href="http://' + "x" * 9000 + '">' + "<p>x" * 2000,
        "![](attachment:a)" * 1000,
        "*a " * 1_000_000,
    ],
    ids=["link", "formatting", "anchor", "attachment", "long"],
)
def test_a_cell_cannot_multiply_itself(source):
    assert len(markdown(source, {"a": {"image/png": "A" * 10_000}})) < 300_000


def test_highlighting_marks_each_line_of_a_long_string():
    assert highlight_lines('x = """<\n>"""') == (
        'x = <span class="s">"""</span><span class="s">&lt;</span>',
        '<span class="s">&gt;</span><span class="s">"""</span>',
    )
    assert '<span class="k">def</span>' in highlight("def f(): pass")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text("af1 \n\t'\"\\#{}<>&%!(é"))
def test_highlighting_keeps_the_text_and_its_lines(code):
    assert [text_of(line) for line in highlight_lines(code)] == code.split("\n")


PIECES = ["$", "$$", "`", "\n", "<", ">", '"', "<img ", "<math>", "<mtext>", "<table>", "<style>", "<script>", "<svg>"]
PIECES += ["<a href=", "onload=", r"\text{", "}", "![", "](", ")", "<div>", "</div>", "<!--", "-->", "\ue000", "\ud800"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_mixture_gives_an_active_tag(source):
    rendered = str(markdown(source))
    assert not re.search(r"<(script|style|svg|/?div|!--)|<[^>]* on\w+=", rendered)
    assert rendered.encode().decode() == rendered


def test_backticks_mark_code_and_nothing_else_is_markup():
    assert backticks("`a<b` <i>*c* `") == "<code>a&lt;b</code> &lt;i&gt;*c* `"


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.parent.name)
def test_all_maths_of_the_lessons_is_understood(lesson):
    text = re.sub(r"(?ms)^```.*?^```", "", lesson.read_text(encoding="utf-8"))
    rendered = "".join(markdown(section) for section in re.split(r"(?m)^(?=#)", text))
    assert "<math" in rendered
    assert "$" not in rendered
    assert 'class="latex"' not in rendered

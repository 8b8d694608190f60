from dataclasses import replace

import pytest
from gradebook.classes import hand_in, settings
from markupsafe import Markup

from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.review.concealing import Concealer


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("García López, Sofia", "by Sofia García.", "by [hidden]."),
        ("Ada King", "Ada M. King or king_ada or AdaKing", "[hidden] or [hidden] or [hidden]"),
        ("O'Brien, Ahmed", "Ahmed O&#39;Brien &lt;3", "[hidden] &lt;3"),
        ("Will Law", "The law says that it will.", "The law says that it will."),
        ("Sukarno", "SUKARNO", "[hidden]"),
        ("", "s001 in s001.ipynb, not s0012", "[hidden] in [hidden], not s0012"),
    ],
)
def test_names_are_hidden_in_text_and_the_markup_stays(tmp_path, name, text, left):
    page = "<p>{0}</p><style>a > s001 {{}}</style><b>{0}</b>"
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings())
        hand_in(book, "s001")
        changes.record(book, replace(book.entry("s001"), name=name))
        assert Concealer(book).concealed(Markup(page.format(text)), ["s001"]) == page.format(left)

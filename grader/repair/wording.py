"""Says where a repair's edit lies and of what kind it is, but never what the edit is."""

import ast
from collections.abc import Sequence

from ..hints.attempt import Diagnosis
from ..text import shorten
from .edits import Edit
from .runs import PieceLine

NAME = "repair"
# {0} and {1} are the student's own code.
ADVICE = {
    "tie": "Look at this comparison. What happens when `{0}` equals `{1}`?",
    "comparison": "Look at this comparison. Is it true in exactly the cases that you mean?",
    "condition": "Look at this condition. Is it true in exactly the cases that you mean?",
    "empty_test": "Look at this comparison. Is it true whenever `{0}` is empty, whatever its type?",
    "whole": "Look at this comparison. Should it compare whole items, or one part of each?",
    "arithmetic": "Look at the arithmetic here. Work through it by hand for a small case.",
    "grouping": "Look at the arithmetic here. In which order does Python carry it out?",
    "sign": "Look at the signs here.",
    "constant": "Look at the constant here. Is it the value that you need?",
    "text": "Look at the text in quotes here. Is it the one that you need?",
    "start": "Look at the value that this starts with. Is it of the kind that you need?",
    "index": "Look at this index. Which item does it pick?",
    "slice": "Look at this slice. Where does it start, and where does it stop?",
    "range": "Look at this range. Which numbers does it give first and last?",
    "walked": "Look at what this loop goes through. What does its variable hold each time?",
    "position": "Look at how `{0}` is used here. Do you need a position, or the item at that position?",
    "name": "Look at `{0}` here. Is it the name that you mean?",
    "function": "Look at `{0}` here. Does it do what you need?",
    "arguments": "Look at the arguments of this call, and at what it does by default.",
    "passed": "Look at what is passed to `{0}` here. Is it what that function needs?",
    "brackets": "Look at the brackets here. Round ones call a function, and square ones pick an item.",
    "uncalled": "Look at `{0}` here. Is that a value, or a function that has yet to give one?",
    "type": "Look at the type of the value here. Is it the type that is needed?",
    "order": "Look at the order of the items here.",
    "copy": "Look at `{0}` here. What happens if it is changed while it is still in use?",
    "unused": "Look at this value. Does it depend on every parameter that it should?",
    "expression": "Look at the value that is worked out here.",
    "step": "Look at the value that is worked out here. Does it need a further step?",
    "returned": "Look at what this line returns.",
    "printed": "Look at this line. Does the caller get the value that it prints?",
    "dropped": "Look at this line. What becomes of the value that it works out?",
    "update": "Look at this assignment. What should become of the variable's earlier value?",
    "in_place": "Look at this line. What does `{0}` return?",
    "statement": "Look at what this line does. Is it what you need here?",
    "needless": "Look at what this line does. Should it happen at this point?",
    "leaves": "Look at this line. Should the work stop at this point?",
    "leads": "Look at where this line leads. Does the code there know why it was reached?",
    "early": "Look at this line. Can it be reached before the loop has seen every item?",
    "branch": "Look at this branch. How does it depend on the one above it?",
    "repeat": "Look at this line. How often should its block run?",
    "indentation": "Look at the indentation here. Which block should this line belong to?",
    "sequence": "Look at the order of these lines.",
    "swap": "Look at these two assignments. Is the value that the second one needs still there?",
    "reset": "Look at where this line stands. How often should it run?",
    "no_return": "Look at how the function ends. What does it return if nothing here has returned?",
    "empty": "Follow the code from here. What happens when `{0}` is empty?",
    "zero": "Follow the code from here. What happens when `{0}` is 0?",
    "argument": "Look at how `{0}` is used from here on. What type can it have, and may it be changed?",
    "progress": "Look at this loop. What brings it nearer to its end each time round?",
    "goes_on": "Look at what happens after this line. Should the work go on?",
    "missing": "Look at the steps around this line. Is one missing?",
}


def diagnosis(edits: Sequence[Edit], raised: Sequence[PieceLine]) -> Diagnosis:
    """A sentence for each edit, in the order of the code. `raised` has the lines at which failing cases raised."""
    placed = sorted((_placed(edit, raised) for edit in edits), key=lambda it: -it.cost)
    # The likeliest for each line, besides those that add a case.
    edits = [*{(it.piece, it.lines, it.kind in ("no_return", "empty", "zero")): it for it in placed}.values()]
    parts: dict[str, list[Edit]] = {}
    for edit in sorted(edits, key=lambda it: (it.piece.cell, it.piece.first, it.lines)):
        words = [shorten(" ".join(word.split()), 40) for word in edit.words]
        parts.setdefault(ADVICE[edit.kind].format(*words), []).append(edit)
    found = [
        Diagnosis(
            NAME,
            advice.replace(" this ", " each ", 1) if len(same) > 1 else advice,
            list(dict.fromkeys(it.piece.place(line) for it in same for line in it.lines)),
        )
        for advice, same in parts.items()
    ]
    lines = sorted({line for it in found for line in it.lines}, key=lambda it: (it.cell, it.line))
    cause = "\n".join(  # the overview counts each line as a cause
        sorted({ADVICE[edit.kind].replace("`{0}`", "a value").replace("`{1}`", "another") for edit in edits})
    )
    return Diagnosis(NAME, " ".join(it.text for it in found), lines, cause, names_place=True)


def _placed(edit: Edit, raised: Sequence[PieceLine]) -> Edit:
    """A special case that is added at the top of a function is pointed out where the code needs it."""
    if edit.kind not in ("empty", "zero"):
        return edit
    name, piece = edit.words[0], edit.piece
    using = [it.lineno for it in ast.walk(piece.tree) if isinstance(it, ast.Name) and it.id == name]
    using = sorted(line for line in using if line >= edit.lines[0])
    own = [line for its, line in raised if its is piece]
    lines = [line for line in own if line in using] or own or using
    return edit._replace(lines=tuple(lines[:1]) or edit.lines)

"""A plan: what a question does with a notebook, as a list of steps that holds no expected value.

`Close(nb.Coin(0.5).flip())` is recorded as:

    0  Step("name", "Coin")
    1  Step("call", "Coin", on=0, args=<0.5>)
    2  Step("attr", "flip", on=1)
    3  Step("call", "flip", on=2, args=<none>, keep="value")
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .codec import decode

# "apply" calls the library function that args[0] names. "unpack" lists a result's items, one for each name in args.
# "array" makes an array of a result that is another kind of sequence.
StepKind = Literal["name", "attr", "item", "set", "call", "apply", "unpack", "array"]
Keep = Literal["value", "figure"]


class Ban(NamedTuple):
    """What the code behind an answer may not use."""

    words: Sequence[str]
    given: Sequence[str] = ()  # digests of the starter's statements, which break no rule
    others: Sequence[str] = ()  # answers without this ban, whose data this one may use


@dataclass(frozen=True)
class Step:
    """Its fields' names are part of a released key's format."""

    do: StepKind
    name: str  # of the function, variable or attribute that it uses
    on: int | None = None  # the earlier step that it acts on; None for a name in the notebook
    args: Any = None  # the encoded pair of positional and keyword arguments
    keep: Keep | None = None  # what a check looks at, if any does
    ban: Ban | None = None  # of a name
    keeps_arguments: bool = False  # of a call

    @property
    def target(self) -> int:
        """`on`, for any step but a name."""
        assert self.on is not None
        return self.on

    @property
    def is_cell_figure(self) -> bool:
        """Whether it asks for what the notebook's cells drew. Its name then need not be defined."""
        return self.do == "name" and self.keep == "figure"

    @property
    def sources(self) -> list[int]:
        """The earlier steps that it acts on or takes as arguments."""
        found = [] if self.on is None else [self.on]
        decode(self.args, refs=found.append)
        return found


Plan = Sequence[Step]


def dump_plan(plan: Plan) -> str:
    """A plan without rules has no fields for them, so that earlier versions can read it."""
    rules = ("ban", "keeps_arguments")
    return json.dumps([{name: it for name, it in vars(step).items() if it or name not in rules} for step in plan])


def load_plan(text: str) -> Plan:
    return [Step(**it | {"ban": Ban(*it["ban"]) if "ban" in it else None}) for it in json.loads(text)]


def map_leaves(tree: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dicts, with `change` applied to everything else in them."""
    if isinstance(tree, dict):
        return {key: map_leaves(item, change) for key, item in tree.items()}
    return type(tree)(map_leaves(item, change) for item in tree) if type(tree) in (list, tuple) else change(tree)


def roots(plan: Plan) -> list[str]:
    """For each step, the name in the notebook that it starts from."""
    found: list[str] = []
    for step in plan:
        found.append(step.name if step.on is None else found[step.on])
    return found


def called_names(plan: Plan) -> set[str]:
    """The names that the plan takes for functions or classes."""
    return {step.name for step in plan if step.do == "call" and plan[step.target].do == "name"}


def lent(plan: Plan, step: Step) -> list[int]:
    """The values of a cell of cases that the step is given and may change, with those that they refer to."""
    applied = [it for it in step.sources[1:] if plan[it].do == "apply"]
    found = [it for it in applied if not decode(plan[it].args, refs=int)[0][0]]
    return found + [inner for it in found for inner in lent(plan, plan[it])]


def owner(plan: Plan, step: Step) -> int | None:
    """The step that gave the object whose attribute this step reads, sets or calls."""
    if step.do == "call":
        step = plan[step.target]
    return step.on if step.do in ("attr", "set") else None

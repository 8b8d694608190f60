"""How the shares that a question's parts earn become its score."""

from collections.abc import Mapping
from typing import Any

from ..digest import digest_of
from ..hints.attempt import Attempt
from ..result import QuestionResult

EDGE_SHARE = 0.5
Shares = Mapping[str, float]  # by part: 0, EDGE_SHARE or 1


def part_shares(attempt: Attempt) -> dict[str, float]:
    shares = {}
    for part in dict.fromkeys(check.part for check in attempt.question.checks):
        failing = [check for check in attempt.failing if check.part == part]
        counted = [check for check in attempt.counted if check.part == part]
        only_edges = all(check.edge for check in failing) and not all(check.edge for check in counted)
        shares[part] = 1.0 if counted and not failing else EDGE_SHARE if only_edges else 0.0
    return shares


def partial_credit(shares: Shares) -> tuple[float, str]:
    """The share of the points that a failed question keeps, and why."""
    reasons = []
    for part, share in shares.items():
        subject = f"the {part}" if part else "the answer"
        if share:
            reasons.append(
                f"right for {subject}" if share == 1 else f"half marks for {subject}, which fails only edge cases"
            )
    return sum(shares.values()) / len(shares), f"Partial credit: {'; '.join(reasons)}." if reasons else ""


def most_after(attempt: Attempt, part: str) -> float:
    """What a part can still earn, going by an attempt at only some of its cases."""
    failing = [check for check in attempt.failing if check.part == part]
    return 1.0 if not failing else EDGE_SHARE if all(check.edge for check in failing) else 0.0


def raised(result: QuestionResult, shares: Shares, follows: list[str]) -> QuestionResult:
    """The failed result with the higher shares that it earns, given the student's answers to those questions."""
    share, credit = partial_credit(shares)
    given = f"follows rightly from your own {' and '.join(f'`{name}`' for name in follows)}"
    if share < 1:
        update = {
            "score": round(share * result.max_score, 2),
            "credit": f"{credit} That much {given}.",
            "follows": follows,
        }
        return result.model_copy(update=update).with_message()
    why = f"This is not the expected answer, but it {given}, so that slip costs nothing here."
    return _plain(result, status="passed", score=result.max_score, reason=why, message=why, follows=follows)


def with_own_fault(result: QuestionResult, earlier: list[str]) -> QuestionResult:
    """For an answer that these earlier ones do not explain. A hint that would point at them gives way."""
    if result.mistake not in (None, "departs", "inherited"):
        return result
    names = " and ".join(f"`{name}`" for name in earlier)
    hint = f"This does not follow from your own {names} either. Look for another fault in the code for this question."
    shown: dict[str, Any] = {"mistake": "own_fault", "hint": hint, "lines": [], "excerpt": []}
    view = result.student_view and result.student_view.model_copy(update=shown)
    return result.model_copy(update=shown | {"student_view": view, "cause": "", "inherited_from": "", "repair": None})


def with_follows(result: QuestionResult, follows: list[str]) -> QuestionResult:
    """For work that is right on the handed-out data, and on the secret data only given those earlier answers."""
    return result if result.follows else result.model_copy(update={"follows": follows})


def lowered(result: QuestionResult, shares: Shares, why: str) -> QuestionResult:
    """The result with these lower shares. `why` is a sentence of our own, which students see too."""
    share, credit = partial_credit(shares)
    score = round(share * result.max_score, 2)
    credit *= bool(score)  # a self-check has questions without points
    if result.status == "failed":
        return result.model_copy(update={"score": score, "credit": f"{credit} {why}".strip()}).with_message()
    finding = {"reason": why, "cause": why, "credit": credit, "behaviour": digest_of(why.encode(), 16)}
    return _plain(result, status="failed", score=score, **finding).with_message()


def _plain(result: QuestionResult, **fields: Any) -> QuestionResult:
    """Another result for the same question. It shows no case, so students may see all of it."""
    kept = {name: getattr(result, name) for name in ("name", "title", "max_score", "hidden")}
    return QuestionResult(**kept, public=True, **fields)

from typing import TYPE_CHECKING

import click

from ..text import printable

if TYPE_CHECKING:
    from ..verify.findings import Mutant, StepResult

COLOURS = {"passed": "green", "failed": "red", "not verified": "yellow"}


@click.command()
@click.argument("exercise")
@click.option("--quick", is_flag=True, help="Try fewer seeds and inputs, but every mutant. For CI.")
@click.option(
    "--min-caught",
    type=click.FloatRange(0, 100),
    default=95,
    metavar="PERCENT",
    help="Fail if fewer of the mutants are caught. [default: 95]",
)
@click.option("--unchanged", is_flag=True, help="Also list the mutants that were found to change nothing.")
@click.option("--jobs", type=click.IntRange(1), help="How many processes to use. [default: one for each core]")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON, and nothing else.")
def command(exercise: str, quick: bool, min_caught: float, unchanged: bool, jobs: int | None, as_json: bool) -> None:
    """Test an exercise's questions before you release it.

    The solution must pass on many seeds, and with its answers in other forms. The starter must earn nothing, each
    known mistake must be caught and told from the others, and small changes to the solution (mutants) must fail.

    Exits with 0 if no step failed, 1 if one did, and 2 if the exercise could not be verified.
    """
    from ..grading.batch import cores
    from ..grading.load import load_source
    from ..verify import FULL, NO_SOLUTION, QUICK, verify

    report = (lambda step: None) if as_json else _show_step
    source = load_source(exercise, NO_SOLUTION)
    findings = verify(source, QUICK if quick else FULL, min_caught / 100, jobs or cores(), report)
    if as_json:
        click.echo(findings.model_dump_json(ensure_ascii=True))
    else:
        for note in findings.notes:
            click.echo(printable(f"Note: {note}"))
        if mutants := findings.mutants:
            _show_mutants("Survivors, which get full marks", mutants.survivors)
            _show_mutants("Mutants that changed nothing on any input tried", mutants.unchanged if unchanged else [])
    raise SystemExit(int(findings.status == "failed"))


def _show_step(step: "StepResult") -> None:
    click.echo(f"{click.style(step.status.ljust(12), fg=COLOURS[step.status])}  {step.name}: {step.summary}")
    for problem in step.problems:
        click.echo(printable(f"    {problem}"))


def _show_mutants(title: str, mutants: list["Mutant"]) -> None:
    if mutants:
        click.echo(printable(f"\n{title}, in {mutants[0].file}:"))
    for mutant in mutants:
        cell = f"cell {mutant.cell}, " if mutant.cell else ""
        lines = [f"  {cell}line {mutant.line}: {mutant.code}", mutant.change, mutant.reason]
        click.echo(printable("\n      ".join(filter(None, lines))))

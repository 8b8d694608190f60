import shlex
from pathlib import Path

import click

VISIBILITY = click.Choice(["visible", "after_due_date", "after_published", "hidden"])
SERVICES = {"github": "GitHub Actions", "gitlab": "GitLab CI", "classroom50": "Classroom 50"}

with_packages = click.option(
    "--with", "more", multiple=True, metavar="PACKAGE", help="Another package that students may use. May be repeated."
)


@click.group()
def command() -> None:
    """Set up autograding on GitHub, GitLab, Classroom 50 or Gradescope."""


def _add_service(service: str, title: str) -> None:
    @command.command(service, help=f"Write a students' repository for {title}.")
    @click.argument("exercise")
    @click.option(
        "--install",
        metavar="URL|WHEEL",
        help="Where jobs get bayesgrade: git+https://HOST/bayesgrade.git@TAG, or a wheel to copy in. [required]",
    )
    @click.option("--out", type=Path, metavar="FOLDER", help=f"[default: EXERCISE-{service}]")
    @with_packages
    def scaffold(exercise: str, install: str | None, out: Path | None, more: tuple[str, ...]) -> None:
        from ..grading.load import load_source
        from ..package import course
        from ..services.scaffold import repository, write_repository

        if not install:
            raise click.UsageError(
                "Say where jobs get bayesgrade, which is on no package index: --install "
                "git+https://HOST/bayesgrade.git@TAG, or --install with the file that `bayesgrade ci wheel` writes."
            )
        loaded = load_source(exercise)
        out = out or Path(f"{loaded.name}-{service}")
        files = repository(service, loaded, install, more)
        write_repository(files, out, loaded)
        click.echo(f"Wrote {out}:" + "".join(f"\n  {name}" for name in sorted(files)) + "\n")
        for note in loaded.release_notes():
            click.echo(note)
        if service == "classroom50":
            click.echo(
                "Push template/ as the assignment's template, copy autograders/ into your classroom's folder,\n"
                "and pass runtime.json to `gh teacher assignment add --runtime`. Scores are in hundredths of a point."
            )
        else:
            click.echo("Push the folder as the repository that students copy.")
        if exercise in course():
            click.echo("The built-in course's answers come with bayesgrade, so a student who looks can find them.")
        click.echo(
            "\nA student can tamper with a score in their own repository, and it covers only the public inputs.\n"
            "For the grades that count, clone the repositories into one folder and run:\n"
            f"  bayesgrade grade {shlex.quote(exercise)} clones --out results"
        )


for _service, _title in SERVICES.items():
    _add_service(_service, _title)


@command.command()
@click.argument("exercise")
@click.option("--out", type=Path, metavar="FILE", help="[default: EXERCISE-gradescope.zip]")
@with_packages
@click.option("--visibility", type=VISIBILITY, default="visible", show_default=True, help="Of ordinary questions.")
@click.option("--hidden", type=VISIBILITY, default="after_published", show_default=True, help="Of what is hidden.")
@click.option("--seed", type=click.IntRange(0), help="Draw the inputs from this seed, not the private one.")
@click.option("--memory", type=click.IntRange(768), default=768, show_default=True, help="The container's, in MB.")
@click.option("--minutes", type=click.IntRange(1, 40), default=10, show_default=True, help="The assignment's timeout.")
@click.option("--reveal", is_flag=True, help="After the deadline: show students fixed answers and hidden cases.")
def gradescope(
    exercise: str,
    out: Path | None,
    more: tuple[str, ...],
    visibility: str,
    hidden: str,
    seed: int | None,
    memory: int,
    minutes: int,
    reveal: bool,
) -> None:
    """Build the autograder zip for Gradescope."""
    from ..grading.load import load
    from ..services.scaffold import autograder, fitted, write_autograder
    from ..text import points

    loaded = load(exercise)
    private = loaded.private_seed  # refuses the students' copy, whatever the seed
    key = fitted(loaded.complete_key(private if seed is None else seed), memory)
    key.require_readable(loaded.folder)
    out = out or Path()
    out = out / f"{loaded.name}-gradescope.zip" if out.is_dir() else out
    secret = loaded.secret_questions(key)  # a verdict after each upload would let students guess
    names = [*(question.name for question in key.questions), *key.written]
    shown = {name: hidden if name in secret else visibility for name in names}
    write_autograder(autograder(loaded, key, more, shown, minutes, reveal), out)
    click.echo(f"Wrote {out}. It holds the answers: upload it under Configure Autograder, and keep it from students.")
    click.echo(f"Set the autograder's points to {points(key.auto_max_score)}.")
    if reveal:
        click.echo("It shows students the expected values. Use it only once no more uploads are accepted.")
    if secret:
        click.echo(f"Hidden, with the visibility {hidden}: {', '.join(secret)}.")
    if key.written:
        outline = ", ".join(f"{name} ({points(worth)})" for name, (_, worth) in key.written.items())
        click.echo(f"Enable manual grading, and add to the outline: {outline}.")
    if key.limits.memory_mb < loaded.limits.memory_mb:
        click.echo(
            f"A notebook may use {key.limits.memory_mb:,} MB there, and {loaded.limits.memory_mb:,} MB in `grade`. "
            "For more, choose a larger container and pass --memory."
        )


@command.command()
@click.option("--out", type=Path, metavar="FOLDER", default=".", help="[default: this folder]")
def wheel(out: Path) -> None:
    """Write this copy of bayesgrade as a wheel, for --install."""
    from .. import disk
    from ..services.wheel import own_wheel

    name, data = own_wheel()
    disk.write(out / name, data)
    click.echo(out / name)

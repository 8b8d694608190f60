import click


@click.command()
def command() -> None:
    """Try each protection for real, and report what holds on this machine.

    Exits with 0 if `grade` can confine notebooks here, and with 1 if it cannot.
    """
    from .. import sandbox

    mode = sandbox.best_mode()
    if mode == "none":
        click.echo(str(sandbox.why_unconfined()))
        raise SystemExit(1)

    from ..doctor.probes import ANSWERS
    from ..doctor.survey import survey
    from ..sandbox import landlock

    abi = sandbox.landlock_abi()
    how = f"Landlock (ABI {abi}) and seccomp" if mode == "landlock" else "a separate user each, without Landlock"
    click.echo(f"Notebooks are confined by {how}.\n")
    gaps = []
    for guard, verdicts in survey(mode).items():
        tried = [name for name, verdict in verdicts.items() if verdict != "untried"]
        if through := [name for name in tried if verdicts[name] == "open"]:
            gaps.append(guard)
            click.echo(f"  {click.style('OPEN', fg='red')}     {guard}. Got through: {', '.join(through)}")
        elif tried:
            click.echo(f"  {click.style('holds', fg='green')}    {guard} ({len(tried)} attempts)")
        else:
            click.echo(f"  untried  {guard}: the attempts fail here even unconfined")
    if costs := landlock.costs(abi):
        click.echo(f"\nOn this machine a notebook cannot use {'; '.join(costs)}.")
    # A separate user promises less: docs/security.md lists what it may leave open.
    if ANSWERS in gaps or (gaps and mode == "landlock"):
        click.echo("\nDo not grade untrusted work on this machine.")
        raise SystemExit(1)
    click.echo(f"\n`bayesgrade grade` can confine notebooks here{', apart from what is open above' if gaps else ''}.")

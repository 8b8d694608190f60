"""Lets a notebook run a program that it wrote or compiled, although the sandbox ignores chmod.

A file's mode can still be chosen when it is created, so the file is replaced by an executable copy. This is a
convenience, and no part of the protection.
"""

import functools
import os
import subprocess
from pathlib import Path
from typing import Any

SCRIPTS = {
    # Only programs are replaced: a data file may be open somewhere.
    "chmod": r"""
case "$*" in *[+=]*x*|*[1357][0-7][0-7]\ *) ;; *) exit 0 ;; esac
for file; do
    [ -s "$file" ] && [ -f "$file" ] && [ ! -x "$file" ] && case "$(head -c 4 "$file") $file" in
        '#!'*|?ELF*|*.sh) cp "$0" "$file.$$" && cat "$file" > "$file.$$" && mv -f "$file.$$" "$file" ;;
    esac
done 2> /dev/null
exit 0
""",
    "ld": r"""
here=${0%/*} output=a.out previous=
for word; do
    [ "$previous" = -o ] && output=$word
    previous=$word
done
PATH=${PATH#*"$here":} ld "$@" && exec "$here/chmod" +x "$output"
""",
}


def install(folder: Path) -> None:
    """Called in a new kernel. Writes the scripts to `folder`, and puts that first on the PATH."""
    folder.mkdir()
    for name, text in SCRIPTS.items():
        with open(os.open(folder / name, os.O_WRONLY | os.O_CREAT, 0o700), "w", encoding="utf-8") as script:
            script.write(f"#!/bin/sh{text}")
    os.environ["PATH"] = f"{folder}:{os.environ.get('PATH', os.defpath)}"
    ignored = os.chmod

    @functools.wraps(ignored)
    def chmod(path: Any, mode: int, **options: Any) -> None:
        ignored(path, mode, **options)
        if mode & 0o100 and not isinstance(path, int) and os.path.isfile(path) and not os.access(path, os.X_OK):
            subprocess.run([folder / "chmod", "+x", os.path.abspath(path)], check=False)

    os.chmod = chmod

"""The graders that we are timed beside, each in a virtual environment of its own under .peers/.

    python benchmarks/peers.py     makes them, with uv

They get our base interpreter and our versions of the libraries that notebooks use, with bytecode compiled.
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent / ".peers"
PEERS = {"nbgrader": "nbgrader==0.9.6", "otter": "otter-grader==7.0.0"}
SHARED = ("numpy", "scipy", "matplotlib", "pandas", "ipykernel", "scikit-learn", "statsmodels")


@dataclass(frozen=True)
class Tool:
    """Use as `subprocess.run([*tool.command, ...], env=tool.env)`."""

    command: list[str]
    python: str
    env: dict[str, str]


def tool(folder: Path, name: str) -> Tool:
    """A program in a virtual environment's `bin`, cut off from the user's Python, Jupyter and BLAS settings."""
    env = {key: os.environ[key] for key in ("TMPDIR",) if key in os.environ}
    env |= {"PATH": f"{folder}{os.pathsep}{os.defpath}", "HOME": str(HOME / "home"), "LANG": "C.UTF-8"}
    (HOME / "home").mkdir(parents=True, exist_ok=True)
    return Tool([str(folder / name)], str(folder / "python"), env)


def peer(name: str) -> Tool:
    """`nbgrader` or `otter`. Its environment is made on first use, and again when our libraries change."""
    folder = HOME / name
    wanted = [PEERS[name], *(f"{package}=={version(package)}" for package in SHARED)]
    base = os.path.realpath(sys.executable)
    stamp, made = folder / "made-from.txt", "\n".join([base, *wanted])
    if not stamp.exists() or stamp.read_text() != made:
        subprocess.run(["uv", "venv", "--quiet", "--clear", "--no-project", "--python", base, folder], check=True)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", folder / "bin" / "python"]
        subprocess.run([*install, *wanted], check=True)
        stamp.write_text(made)
    return tool(folder / "bin", name)


if __name__ == "__main__":
    for name in PEERS:
        print(*peer(name).command)

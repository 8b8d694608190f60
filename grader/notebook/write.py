"""Writes a notebook that JupyterLab, VS Code and Colab all open."""

import json
from pathlib import Path
from typing import Any

from ..errors import UserError
from .model import Notebook

KERNEL = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def dumps(notebook: Notebook) -> str:
    cells: list[dict[str, Any]] = [
        {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": cell.metadata}
        | {"source": cell.source.splitlines(keepends=True)}
        | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
        | ({"attachments": cell.attachments} if cell.attachments else {})
        for number, cell in enumerate(notebook.cells, 1)
    ]
    data = {"cells": cells, "metadata": KERNEL | notebook.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(data, indent=1, ensure_ascii=False) + "\n"


def write_new(notebook: Notebook, out: Path | None) -> Path:
    """Write to `out`, a file or a folder, but never over a file that exists: it may hold someone's work."""
    path = out if out and out.suffix and not out.is_dir() else (out or Path()) / notebook.name
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "xb") as file:
            file.write(dumps(notebook).encode())
    except FileExistsError:
        raise UserError(f"{path} exists already, and was left as it is. Choose another name with --out.") from None
    return path

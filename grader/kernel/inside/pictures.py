"""Renders a cropped figure as Jupyter does, but draws it once where `bbox_inches="tight"` draws twice."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from IPython.core import pylabtools
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

MARGIN = 1.0  # inches of blank space rendered around the figure
PAD = 0.1  # inches kept around what is drawn
_stock = pylabtools.print_figure


def print_figure(
    fig: Figure, fmt: str = "png", bbox_inches: Any = "tight", base64: bool = False, **options: Any
) -> Any:
    """Stands in for IPython's function of this name."""
    anchored = fig.legends or any(
        (it := axes.get_legend()) and it.get_bbox_to_anchor() is not axes.bbox for axes in fig.axes
    )
    if fmt == "png" and bbox_inches == "tight" and base64 and fig.axes and not options and not anchored:
        width, height = (round((side + 2 * MARGIN) * fig.dpi) for side in fig.get_size_inches())
        paper = Bbox.from_bounds(-MARGIN, -MARGIN, (width + 0.5) / fig.dpi, (height + 0.5) / fig.dpi)
        fig.canvas.print_figure(pixels := io.BytesIO(), format="rgba", bbox_inches=paper, dpi=fig.dpi)
        if pixels.tell() == 4 * width * height and (png := _cropped(pixels.getbuffer(), width, fig.dpi)):
            return b64encode(png).decode()
    return _stock(fig, fmt, bbox_inches, base64, **options)


def _cropped(pixels: memoryview, width: int, dpi: float) -> bytes | None:
    """A PNG of the area that is drawn on. None if nothing is drawn, or if it reaches the edge."""
    grid = np.frombuffer(pixels, np.uint32).reshape(-1, width)
    ink, pad = grid != grid[0, 0], round(PAD * dpi)
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not rows.size or min(rows[0], columns[0], len(grid) - rows[-1], width - columns[-1]) < 3 * pad:
        return None
    kept = grid[rows[0] - pad : rows[-1] + pad, columns[0] - pad : columns[-1] + pad]
    image = Image.frombytes("RGBA", kept.shape[::-1], kept.tobytes())
    image.save(png := io.BytesIO(), "png", compress_level=2)
    return png.getvalue()

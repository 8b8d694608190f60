"""Adds bars and steps to a panel's limits from their corners. Matplotlib slowly looks for a curve along each side."""

from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle, StepPatch

Update = Callable[[Axes, Patch], None]


def from_corners(stock: Update) -> Update:
    def update(axes: Axes, patch: Patch) -> None:
        is_bar = type(patch) is Rectangle and (patch.get_width() or patch.get_height())
        if (is_bar or type(patch) is StepPatch) and patch.get_data_transform() is axes.transData:
            axes.update_datalim(patch.get_patch_transform().transform(patch.get_path().vertices))
        else:
            stock(axes, patch)

    return update

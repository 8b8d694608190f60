"""What a handout's code gets in place of NumPy, SciPy and pydantic. `pack` points its imports here."""

from typing import Any

numpy: Any
try:
    import numpy
except ImportError:
    from . import arrays as numpy

from . import science  # noqa: E402  (it takes `numpy` from here)
from .models import BaseModel, ConfigDict, Field, with_config  # noqa: E402
from .science import KDTree, csr_matrix  # noqa: E402

special = csgraph = science

__all__ = ["BaseModel", "ConfigDict", "Field", "KDTree", "csgraph", "csr_matrix", "numpy", "special", "with_config"]

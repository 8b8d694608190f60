import datetime
import json

import numpy as np
import pandas as pd
import pytest

from bayesgrade.authoring.arguments import pack
from bayesgrade.protocol.codec import decode

DAYS = pd.to_datetime(["2024-01-30", None, "2024-07-01"])
FRAME = pd.DataFrame(
    {
        "day": DAYS,
        "zoned": DAYS.tz_localize("Europe/Paris"),
        "month": DAYS.to_period("M"),
        "wait": DAYS - DAYS[0],
        "size": pd.Categorical(["s", None, "l"], ["s", "l"], ordered=True),
        "count": pd.array([1, None, 3], "Int64"),
        "small": np.float32([1, np.nan, 3]),
        "text": ["a", None, "c"],
        "mixed": [1, "b", datetime.date(2024, 1, 2)],
    }
)
VALUES = [
    FRAME,
    FRAME[:0],
    FRAME.set_index(["text", "day"]),
    FRAME.set_index("size")["count"],
    FRAME.groupby("text")[["small"]].agg(["sum", "max"]),
    DAYS[0],
    DAYS.to_numpy(),
    np.datetime64("2024-01-02"),
    datetime.datetime(2024, 1, 2, 3),
    datetime.timedelta(hours=-3),
]


@pytest.mark.parametrize("value", VALUES)
def test_an_argument_arrives_as_it_was(value):
    [back] = decode(json.loads(json.dumps(pack([value]))), refs=int)
    assert type(back) is type(value) and repr(back) == repr(value)
    assert not hasattr(value, "equals") or back.equals(value)

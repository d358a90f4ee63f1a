import numpy as np
import pytest
from astropy.table import MaskedColumn, Table

from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import numbers
from skysieve.tables.where import Where

ID = 5929246508730155392
TABLE = Table(
    {
        "id": MaskedColumn([ID, ID + 1, 0, 7], mask=[0, 0, 1, 0]),
        "g": [17.0, 19.0, np.nan, 99.0],
        "r": np.array([16.1, 17, 18, 19], "f4"),
        "g-r": [0.0, 0.0, 5.0, 0.0],
        "[Fe/H]": [-2.0, -1.0, 0.0, 1.0],
        "class": ["GC", "a & b", "", "star"],
        "ok": MaskedColumn([True, False, True, True], mask=[0, 0, 0, 1]),
        "flags": [0, 4, 5, 2],
    }
)


@pytest.mark.parametrize(
    ("expression", "rows"),
    [
        ("17 < g <= 19", [1]),
        ("g > 18 & r < 18 | flags = 0", [0, 1]),
        ("g > 18 AND NOT (r < 18)", [3]),
        ("~(g > 18)", [0]),
        ("g != 17", [1, 3]),
        ("not (g > 18 and r > 100)", [0, 1, 2, 3]),
        ("g > 18 or r = 18", [1, 2, 3]),
        ("g-r > 1", [2]),
        ("G-R > 1", [2]),
        ("g - r > 1", [1, 3]),
        ("abs(`[Fe/H]`) = 1", [1, 3]),
        ("[Fe/H] < -1.5e0", [0]),
        ("r = 16.1", [0]),
        ("class = 'gc'", [0]),
        ('class in ("a & b", "star")', [1, 3]),
        ("class not in ('star')", [0, 1]),
        (f"id = {ID + 1}", [1]),
        (f"id in ('{ID}', 7)", [0, 3]),
        ("id % 2 = 1", [1, 3]),
        ("g is null", [2]),
        ("not missing(class)", [0, 1, 3]),
        ("not ok", [1]),
        ("bitand(flags, 4) = 0", [0, 3]),
        ("not 1 / flags > 0", []),
        ("g < 9 ** 9 ** 9", []),
    ],
)
def test_selections(expression, rows):
    assert np.flatnonzero(Where(expression).mask(TABLE)).tolist() == rows


def test_columns_and_the_callers_own_gaps():
    where = Where("G > 18 and g-r < 1 and g > 0")
    assert where.columns(TABLE.colnames) == ["g", "g-r"]

    def without_sentinels(table, name):
        return np.where(numbers(table, name) == 99, np.nan, numbers(table, name))

    assert where.mask(TABLE, without_sentinels).tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("flag = 0", "Did you mean 'flags'"),
        ("class = star", "in quotes"),
        ("g <", "not an expression"),
        ("g < 19 # and more", "not an expression"),
        ("g + 1", "must be a comparison"),
        ("flags & 4 == 0", "bitand"),
        ("g > 'a'", "is text"),
        ("class > 1", "row 1 is 'GC'"),
        ("print('x')", "cannot be used"),
        ("g.r > 1", "only columns"),
        ("(" * 999, "not an expression"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(expression, cause):
    with pytest.raises(SkysieveError, match=cause):
        Where(expression).mask(TABLE)

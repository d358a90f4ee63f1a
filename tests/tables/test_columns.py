import numpy as np
import pytest
from astropy.table import MaskedColumn, Table

from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import find_column, numbers, texts


def test_names_match_apart_from_case_unless_that_is_ambiguous():
    assert find_column(["SOURCE_ID", "g", "G"], " source_id") == "SOURCE_ID"
    assert find_column(["g", "G"], "G") == "G"
    with pytest.raises(SkysieveError, match="'Ks' or 'KS'"):
        find_column(["Ks", "KS"], "ks")
    with pytest.raises(SkysieveError, match="Did you mean 'label'"):
        find_column(["label", "g"], "lable")


def test_the_value_under_a_mask_is_never_used():
    table = Table({"n": MaskedColumn([1, 7], mask=[False, True]), "x": [np.inf, 2.0]})
    np.testing.assert_array_equal(numbers(table, "n"), [1, np.nan])
    np.testing.assert_array_equal(numbers(table, "x"), [np.nan, 2])
    assert texts(table, "n").tolist() == ["1", ""]
    assert table["x"][0] == np.inf


def test_text_among_numbers_is_named_with_its_row():
    np.testing.assert_array_equal(
        numbers(Table({"g": ["1.5", "", "NA"]}), "g"), [1.5, np.nan, np.nan]
    )
    with pytest.raises(SkysieveError, match=r"column 'g'.*row 2 is '<21'"):
        numbers(Table({"g": ["1.5", "<21", "3"]}), "g")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([b"gc  ", b" gc"], ["gc", "gc"]),
        ([1.0, 2.5, np.nan], ["1", "2.5", ""]),
        ([5929246508730155393], ["5929246508730155393"]),
    ],
)
def test_texts(values, expected):
    assert texts(Table({"a": values}), "a").tolist() == expected

import re

import pytest

from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import numbers
from skysieve.tables.reading import read

ID = 5929246508730155393
CLEAN = f"name,id,g,label\n007,{ID},17.57,old gc\n008,,-0.5,star\n010,3,,\n"
EXPECTED = {
    "name": ["007", "008", "010"],
    "id": [ID, None, 3],
    "g": [17.57, -0.5, None],
    "label": ["old gc", "star", None],
}
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Clusters in M31, 2010\n\n" + CLEAN,
    "padded title": "Clusters,,,\n,,,\n" + CLEAN,
    "comments": "# made by, me\n" + CLEAN.replace("008", "# 1,2,3,4\n#\n008"),
    "commented header": "# a note\n#" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",old gc", ', "old gc"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": re.sub(r"(?<!label)\n", ",\n", CLEAN),
    "spelled gaps": CLEAN.replace("008,,", "008,null,").replace("3,,", "3,--,NA"),
    "signs": CLEAN.replace("-", "−").replace(",3", ",+3"),
    "units": CLEAN.replace("label\n", "label\n,,[mag],\n"),
    "aligned": f'# name id g label\n 007 {ID}  17.57 "old gc"\n008 nan\t-0.5 star \n010 3 - NA\n',
}


def read_text(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read(tmp_path / "t.csv")


def contents(table):
    return {name: column.tolist() for name, column in table.columns.items()}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    assert contents(read_text(tmp_path, SAVED[form])) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id\nNGC 104\nNGC 288\n", {"id": ["NGC 104", "NGC 288"]}),
        ("id\tg\nS\tN\na\t1\n", {"id": ["a"], "g": [1]}),
        ("id,g\n", {"id": [], "g": []}),
        (",g\n0,1.5\n", {"col1": [0], "g": [1.5]}),
        ("id,g\n#1,2\n#2,3\n", {"id": ["#1", "#2"], "g": [2, 3]}),
        ("g,3.6\n2,1\n", {"g": [2], "3.6": [1]}),
        (f"a,b\n{2**64 - 1},{2**70}\n", {"a": [2**64 - 1], "b": [str(2**70)]}),
        ('a,b\n1.5,"1,2"\n', {"a": [1.5], "b": ["1,2"]}),
        ("a;b\n1,234;x\n", {"a": [1.234], "b": ["x"]}),
        (
            "ra\tv\n00 42 44.3\t1\n00 43 01.0\t2\n",
            {"ra": ["00 42 44.3", "00 43 01.0"], "v": [1, 2]},
        ),
    ],
)
def test_unusual_tables(tmp_path, text, expected):
    assert contents(read_text(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (CLEAN + "011,4\n", "'011,4' has 2 cells, but there are 4"),
        (CLEAN.replace(",label", ""), "3 names.*4 cells"),
        (CLEAN.replace("label", " g"), "2 columns are named 'g'"),
        ("B1,10.5,41.2\nB2,10.6,41.3\n", "no line of column names"),
        (CLEAN.replace("old gc", '"old gc'), "quote before 'old gc' is not closed"),
        (CLEAN + "Total,,17.07,\n", "'Total', not a source"),
        ("a;b\n1,5;1.234\n", "thousands separators"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("star", "étoile").encode("latin-1"), "UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SkysieveError, match=cause):
        read_text(tmp_path, text)


def test_a_thousands_separator_is_not_taken_for_a_decimal_comma(tmp_path):
    with pytest.raises(SkysieveError, match=r"t\.csv: column 'v'.*row 1 is '1,234'"):
        numbers(read_text(tmp_path, 'id,v\na,"1,234"\nb,15\n'), "v")

import base64
import hashlib
import re

import pytest

from skysieve.report.figures.style import new_figure
from skysieve.report.page import Bar, Grid, Items, Picture, Section, Text, write_page
from skysieve.report.wording import short, without_folders

MARKUP = '"><script>alert(1)</script>{{ 7 * 7 }}'


def test_text_is_escaped_in_every_block(tmp_path):
    grid = Grid([MARKUP, "b"], [[MARKUP, Bar(MARKUP, 0.5)]], MARKUP)
    blocks = [Text(MARKUP), Items([MARKUP]), grid, Picture(new_figure()[0], MARKUP)]
    path = tmp_path / "page.html"
    write_page(path, title=MARKUP, verdict=[MARKUP], sections=[Section(MARKUP, blocks)] * 3)
    html = path.read_text("utf-8")
    assert "<script>alert" not in html
    assert html.count("&lt;script&gt;alert(1)&lt;/script&gt;{{ 7 * 7 }}") == 3 + 3 * 10


def test_the_policy_admits_only_the_pages_own_script_and_style(tmp_path):
    write_page(tmp_path / "page.html", title="t", verdict=[], sections=[])
    html = (tmp_path / "page.html").read_text("utf-8").replace("&#39;", "'")
    assert "default-src 'none'" in html and "unsafe" not in html
    for tag in ("script", "style"):
        (source,) = re.findall(f"<{tag}>(.*?)</{tag}>", html, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}'" in html


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("testing on /home/me/my data (old)/test.fits", "testing on test.fits"),
        ("from /a/x.dat (gc) and /a/b/y.dat (star).", "from x.dat (gc) and y.dat (star)."),
        (r"C:\Users\me\t.csv: 3 rows", "t.csv: 3 rows"),
        ("/a/x.fits + /a/y.fits, in km/s", "x.fits + y.fits, in km/s"),
        ("|z|/r, km / s and [Fe/H]", "|z|/r, km / s and [Fe/H]"),
    ],
)
def test_paths_become_file_names(text, expected):
    assert without_folders(text) == expected


def test_long_names_keep_both_ends():
    assert short("a" * 500 + "z", 10) == "aaaaa…aaaz"

import numpy as np
import pytest
from astropy.coordinates import angular_separation
from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.tables.matching import LabelSet, attach_labels


def counterparts(own, others, **options):
    """The other row whose label each row gets, or -1; and the summary."""
    rows, count = (len(next(iter(each.values()))) for each in (own, others))
    labels = LabelSet("others", np.arange(count).astype(str), **others)
    table, summary = attach_labels(Table({"n": np.arange(rows)}), [labels], **own, **options)
    return [int(label or -1) for label in table["label"].tolist()], summary


@pytest.mark.parametrize("centre", [0.0, 89.98])
def test_positions_agree_with_all_pairs_separations(centre):
    random = np.random.default_rng(0)
    ra, other_ra = random.uniform(-1, 1, (2, 300)) * (180 if centre else 0.02) % 360
    dec, other_dec = centre + random.uniform(-0.02, 0.02, (2, 300))
    ra[0] = other_dec[1] = np.nan
    angles = map(np.radians, (ra[:, None], dec[:, None], other_ra, other_dec))
    apart = np.nan_to_num(np.degrees(angular_separation(*angles)) * 3600, nan=np.inf)
    near, nearest = apart <= 4, apart.argmin(1)
    others = {"ra": other_ra, "dec": other_dec}
    found, summary = counterparts({"ra": ra, "dec": dec}, others, radius_arcsec=4)
    matched = near.any(1)
    doubt = matched & ((near.sum(1) > 1) | (near.sum(0)[nearest] > 1))
    assert found == np.where(matched & ~doubt, nearest, -1).tolist()
    assert summary.ambiguous + summary.conflicting == doubt.sum()
    assert 0 < doubt.sum() < matched.sum()


def test_chance_matches_follow_the_density_of_sources():
    ra, dec = np.random.default_rng(1).uniform(0, 0.5, (2, 5000))
    expected = 5000 * (1 - np.exp(-5000 * np.pi * 2**2 / 1800**2))
    sky = {"ra": ra, "dec": dec}
    assert counterparts(sky, sky, radius_arcsec=2)[1].sets[0].chance == pytest.approx(
        expected, rel=0.15
    )


def test_ids_are_exact():
    big = 5929246508730155392

    def by_id(own, others):
        return counterparts({"ids": np.array(own)}, {"ids": np.array(others)})[0]

    assert by_id([big, big + 1, 3], [str(big + 1), "3", " 3", ""]) == [-1, 0, -1]
    assert by_id(["", "007"], ["", "7"]) == [-1, -1]
    with pytest.raises(SkysieveError, match="lost digits"):
        by_id([big], [float(big), np.nan])


def test_doubtful_labels_are_left_blank_and_counted():
    ra = np.array([1, 2, 3, 3.0001, 4, np.nan])
    table = Table({"id": list("abcdef")})
    sets = [
        LabelSet("near", np.array(["old gc", "star", "star", ""]), np.arange(1.0, 5), np.zeros(4)),
        LabelSet(
            "named", np.array(["Old  GC", "galaxy", "STAR", "star"]), ids=np.array(list("abff"))
        ),
    ]
    result, summary = attach_labels(table, sets, ra=ra, dec=np.zeros(6), ids=np.array(table["id"]))
    assert (table.colnames, result.colnames) == (["id"], ["id", "label"])
    assert result["label"].tolist() == ["old gc", None, None, None, None, "star"]
    assert (summary.labelled, summary.ambiguous, summary.conflicting) == (2, 2, 1)
    assert summary.lines()[0] == "Labelled 2 of 6 rows: 1 old gc, 1 star."
    with pytest.raises(SkysieveError, match="already has a column 'label'"):
        attach_labels(result, sets)


def test_a_set_with_nothing_in_it_labels_nothing():
    empty = LabelSet("empty", np.array([], str), np.array([]), np.array([]))
    result, _ = attach_labels(Table({"x": [1]}), [empty], ra=np.ones(1), dec=np.ones(1))
    assert result["label"].tolist() == [None]

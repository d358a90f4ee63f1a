import pytest

from skysieve import SkysieveError
from skysieve.core.files import all_or_none, check_outputs, written_whole


def put(path, text):
    with written_whole(path) as draft:
        draft.write_text(text)


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    put(tmp_path / "a", "old")
    with pytest.raises(KeyError), written_whole(tmp_path / "a") as draft:
        draft.write_text("half")
        raise KeyError
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a", "old")]


def test_outputs_appear_together_or_not_at_all(tmp_path):
    with pytest.raises(KeyError), all_or_none():
        put(tmp_path / "a", "one")
        raise KeyError
    assert not list(tmp_path.iterdir())
    with all_or_none():
        put(tmp_path / "a", "one")
        put(tmp_path / "b", "two")
        assert not (tmp_path / "a").exists()
    assert sorted(p.read_text() for p in tmp_path.iterdir()) == ["one", "two"]


def test_an_input_is_never_an_output_even_through_a_link(tmp_path):
    put(tmp_path / "in.csv", "x")
    (tmp_path / "soft.csv").symlink_to(tmp_path / "in.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in.csv")
    for name in ("in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(SkysieveError, match="would overwrite the input"):
            check_outputs([tmp_path / name], [tmp_path / "in.csv"])
    with pytest.raises(SkysieveError, match="two outputs"):
        check_outputs([tmp_path / "a", tmp_path / "a"])

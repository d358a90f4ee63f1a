from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real catalogues, which lies beside the checkout and is not distributed."""
    if not DATA.is_dir():
        pytest.skip("the real catalogues (../shared/data) are not beside this checkout")
    return DATA


@pytest.fixture(scope="session")
def fornax():
    """A small labelled mock. Copy it before changing it."""
    from skysieve.simulations.fornax import mock_fornax

    return mock_fornax(900, seed=1)


@pytest.fixture(scope="session")
def blend(fornax):
    """The default model of that mock."""
    import skysieve

    return skysieve.train(fornax)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty folder; give back its output."""
    from skysieve.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*words, status=0):
        monkeypatch.setattr("sys.argv", ["skysieve", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return run

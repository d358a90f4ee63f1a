import os
import tempfile
from pathlib import Path

import pytest

from skysieve.core import caches

NAMES = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")


@pytest.fixture
def environment(monkeypatch, tmp_path):
    variables = {"HOME": str(tmp_path / "home")}
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("numba.config.reload_config", lambda: None)
    return variables


@pytest.fixture
def read_only(monkeypatch, environment):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # modes do not bind root
    return environment


def test_a_writable_home_is_left_alone(environment):
    caches.ensure_caches()
    assert not set(NAMES) & set(environment)


def test_every_run_with_no_home_gets_the_same_private_folder(read_only):
    caches.ensure_caches()
    first = [read_only.pop(name) for name in NAMES]
    caches.ensure_caches()
    assert [read_only[name] for name in NAMES] == first
    assert Path(first[0]).stat().st_mode & 0o777 == 0o700


def test_a_folder_that_the_user_set_is_kept(read_only):
    read_only["MPLCONFIGDIR"] = "mine"
    caches.ensure_caches()
    assert read_only["MPLCONFIGDIR"] == "mine"
    assert Path(read_only["NUMBA_CACHE_DIR"]).is_dir()


def test_a_folder_that_others_can_write_to_is_not_used(read_only, tmp_path):
    shared = tmp_path / f"skysieve-cache-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    caches.ensure_caches()
    assert read_only["NUMBA_CACHE_DIR"] != str(shared)

from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real catalogues, which lies beside the checkout and is not distributed."""
    if not DATA.is_dir():
        pytest.skip("the real catalogues (../shared/data) are not beside this checkout")
    return DATA

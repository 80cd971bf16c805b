import pytest

from tests.serving.support import whole_root


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A root with all modules and the API objects of 1.34. No test may change it."""
    return whole_root(tmp_path_factory.mktemp("recorded") / "root")

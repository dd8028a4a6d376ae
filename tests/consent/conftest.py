import pytest
from support.village import village_of


@pytest.fixture(autouse=True)
def computer(new_computer):
    return new_computer()


@pytest.fixture
def village(tmp_path, computer):
    return village_of(tmp_path, "Ana", "Ben")

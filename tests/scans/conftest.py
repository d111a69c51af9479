import pytest

from core.jobs import finish
from core.scans.grouping import find_people
from core.scans.reading import read_scans


@pytest.fixture(scope="session")
def public_scans(shared):
    return finish(read_scans([shared / "admri" / "admri.zip"]))


@pytest.fixture(scope="session")
def public_people(public_scans):
    return finish(find_people(public_scans))

"""The real models, exported on first use as they are for a user."""

import pytest

import claimwire
from tests.conftest import SERVED


@pytest.fixture(scope="package")
def real(home):
    with claimwire.local("demo", models=SERVED) as client:
        yield client

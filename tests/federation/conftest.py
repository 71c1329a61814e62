import pytest

from support.lake import Lake
from support.postgres import PASSWORD, running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def remote(postgres):
    """A new PostgreSQL database."""
    return postgres.new_database()


@pytest.fixture
def linked(remote, tmp_path):
    """A new lake that knows `remote` as the server `pg`."""
    server = remote.settings() | {"password_variable": "THE_PASSWORD"}
    return Lake(tmp_path / "lake", {"THE_PASSWORD": PASSWORD}).configure(federation={"pg": server})

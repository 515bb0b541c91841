import psycopg
import pytest

from tests.upgrade import release


@pytest.fixture
def released(new_database):
    """A connection to a database as the first release left it."""
    with psycopg.connect(new_database(), autocommit=True) as connection:
        release.load(connection, release.read(release.FOLDER / "0.1.0.json.gz")["dump"])
        connection.execute("set search_path = backstory, public; set row_security = on")
        yield connection

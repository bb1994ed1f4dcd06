import pytest

from audit import stockage


@pytest.fixture(params=["sqlite", "postgres"])
def magasin(request, dossier, monkeypatch):
    """Runs the test on each kind of store."""
    if request.param == "postgres":
        monkeypatch.setenv("VIGIE_STOCKAGE", request.getfixturevalue("base_postgres"))
    yield request.param
    stockage.fermer()

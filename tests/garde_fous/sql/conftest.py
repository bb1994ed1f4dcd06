from functools import cache

import pytest

import garde_fous
from tests.garde_fous.sql import bases


@pytest.fixture(scope="session")
def ventes(request):
    """`ventes(moteur)` is the demo; `ventes(moteur, True)` differs only in what is hidden."""

    @cache
    def construire(moteur, autres_secrets=False):
        donnees = bases.lire_les_ventes()
        if autres_secrets:
            donnees = bases.changer_les_secrets(donnees)
        return bases.nouvelle_base(moteur, request, bases.script_des_ventes(moteur, donnees))

    return construire


@pytest.fixture(params=bases.MOTEURS)
def moteur(request):
    return request.param


@pytest.fixture
def con(moteur, ventes):
    return garde_fous.connecter(ventes(moteur), bases.POLITIQUE)


@pytest.fixture
def con_sqlite(ventes):
    return garde_fous.connecter(ventes("sqlite"), bases.POLITIQUE)


@pytest.fixture
def creer(request):
    """Makes a database from a script."""
    return lambda moteur, script: bases.nouvelle_base(moteur, request, script)

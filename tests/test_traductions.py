import ast
from collections import defaultdict
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from data.langue import TRADUCTIONS, _, en_langue, langue_de
from tests.outillage.serveur import RACINE

PAQUETS = ("agent", "audit", "data", "garde_fous", "pages", "vigie")


def premier(message):
    return message if isinstance(message, str) else message[0]


def champs(message):
    return {morceau[1] for morceau in Formatter().parse(message) if morceau[1]}


def messages_de(fichiers):
    # Not Babel's extractor, which misses calls inside f-strings on Python 3.11.
    return {
        appel.args[0].value
        for fichier in fichiers
        for appel in ast.walk(ast.parse(fichier.read_bytes()))
        if isinstance(appel, ast.Call) and getattr(appel.func, "id", "") in ("_", "N_", "ngettext")
        if isinstance(appel.args[0], ast.Constant)
    }


def fichiers_de(paquet):
    return [*(RACINE / paquet).rglob("*.py"), *(RACINE.glob("app.py") if paquet == "pages" else ())]


@pytest.fixture(scope="module")
def anglais():
    traductions = defaultdict(list)
    for fichier in (TRADUCTIONS / "en").glob("*.po"):
        with fichier.open("rb") as flux:
            for message in read_po(flux):
                if message.id and premier(message.string):
                    traductions[premier(message.id)].append(premier(message.string))
    return traductions


@pytest.mark.parametrize("paquet", PAQUETS)
def test_chaque_message_est_traduit(paquet, anglais):
    assert sorted(messages_de(fichiers_de(paquet)) - set(anglais)) == []


def test_aucune_traduction_ne_reste_sans_emploi(anglais):
    employes = messages_de(fichier for paquet in PAQUETS for fichier in fichiers_de(paquet))
    assert sorted(set(anglais) - employes) == []


def test_les_traductions_gardent_leurs_champs(anglais):
    fautives = [m for m, textes in anglais.items() if any(champs(t) != champs(m) for t in textes)]
    assert fautives == []


def test_la_langue_choisie_s_applique():
    with en_langue("en"):
        assert _("non calculable") == "not computable"
    assert _("non calculable") == "non calculable"


@pytest.mark.parametrize(
    ("locale", "langue"),
    [("fr-CA", "fr"), ("en_US.UTF-8", "en"), ("de-DE", "en"), ("C.UTF-8", "fr"), (None, "fr")],
)
def test_la_langue_suit_la_locale(locale, langue):
    assert langue_de(locale) == langue

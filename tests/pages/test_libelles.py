"""A code or a field with no label would be shown in French, whatever the language."""

import ast
from dataclasses import fields
from importlib import import_module

from agent.outils.declares import OUTILS
from audit.consultation.recherche import FiltreDuJournal
from data.configuration import Restriction
from pages.vues_audit import libelles
from tests.outillage.serveur import RACINE

# Any error there may end a question or a tile. Elsewhere, only a refusal is logged.
SUR_LE_CHEMIN = ("agent", "garde_fous")


def codes(fichier):
    chemin = fichier.relative_to(RACINE).with_suffix("").parts
    for appel in ast.walk(ast.parse(fichier.read_text("utf-8"))):
        if not isinstance(appel, ast.Call):
            continue
        nom = getattr(appel.func, "id", "")
        places = {"Refus": 0, "RequeteRefusee": 0, "Avertissement": 0, "Issue": 2}
        if chemin[0] in SUR_LE_CHEMIN:
            places |= {"ErreurVigie": 0, "LimiteAtteinte": 0, "PanneDuModele": 0}
        if nom not in places:
            continue
        nommes = [mot.value for mot in appel.keywords if mot.arg == "code"]
        for argument in [*appel.args[places[nom] :][:1], *nommes]:
            if isinstance(argument, ast.Constant):
                yield argument.value
            elif isinstance(argument, ast.Name) and argument.id.isupper():
                yield getattr(import_module(".".join(chemin)), argument.id)


def test_chaque_code_du_source_a_son_libelle():
    paquets = (*SUR_LE_CHEMIN, "audit", "data", "pages", "vigie")
    trouves = {code for p in paquets for f in (RACINE / p).rglob("*.py") for code in codes(f)}
    assert {"tableau_ambigu", "budget_incomparable"} <= trouves
    assert " ".join(sorted(trouves - {"", *libelles.CODES})) == ""


def test_chaque_outil_chaque_argument_et_chaque_regle_a_son_libelle():
    schemas = [outil.arguments.model_json_schema() for outil in OUTILS.values()]
    parties = [*schemas, *(partie for s in schemas for partie in s.get("$defs", {}).values())]
    champs = {champ for partie in parties for champ in partie.get("properties", ())}
    assert "contre" in champs
    sans = {*champs, *Restriction.model_fields, *(c.name for c in fields(FiltreDuJournal))} - {
        *libelles.CHAMPS
    }
    assert " ".join(sorted(sans | (OUTILS.keys() - libelles.OUTILS.keys()))) == ""

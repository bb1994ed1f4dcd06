import csv
import io
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from data import tableur
from data.langue import en_langue

FORMULES = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1", "{=1+1}", "＝1"]


def en_csv(colonnes, lignes):
    flux = io.BytesIO()
    tableur.ecrire_csv(flux, colonnes, lignes)
    return flux.getvalue().decode()


def en_classeur(colonnes, lignes):
    flux = io.BytesIO()
    tableur.ecrire_xlsx(flux, colonnes, iter(lignes))
    return openpyxl.load_workbook(flux)


@pytest.mark.parametrize(
    ("langue", "attendu"),
    [
        ("fr", '\ufeffa;b\r\nCrème brûlée;24,95\r\n"x;y";-0,00000012\r\n;VRAI\r\n'),
        ("en", "\ufeffa,b\r\nCrème brûlée,24.95\r\nx;y,-0.00000012\r\n,TRUE\r\n"),
    ],
)
def test_le_csv_suit_la_langue(langue, attendu):
    lignes = [["Crème brûlée", Decimal("24.95")], ["x;y", -1.2e-7], [float("nan"), True]]
    with en_langue(langue):
        assert en_csv(["a", "b"], lignes) == attendu


def test_aucune_cellule_du_csv_ne_commence_une_formule():
    texte = en_csv(FORMULES, [FORMULES]).removeprefix("\ufeff")
    cellules = [
        c for ligne in csv.reader(io.StringIO(texte, newline=""), delimiter=";") for c in ligne
    ]
    assert cellules == [f if f.startswith("{") else f"'{f}" for f in FORMULES] * 2


def test_le_classeur_garde_le_texte_en_texte():
    textes = [*FORMULES, "https://exemple.fr", "007", "<r><t>x</t></r>", "a\0\ud800"]
    cellules = [c for ligne in en_classeur(textes, [textes]).active for c in ligne]
    assert {(cellule.data_type, cellule.hyperlink) for cellule in cellules} == {("s", None)}
    assert cellules[0].value == "=1+1"
    assert cellules[-2].value.strip() == "<r><t>x</t></r>"


def test_le_classeur_type_les_nombres_et_les_dates():
    ligne = [Decimal("24.95"), 2**53 + 1, "2026-03-01", "2026-03-01T08:30:00", "2026-13-45", [1]]
    _entete, valeurs = en_classeur("abcdef", [ligne]).active.values
    dates = (datetime(2026, 3, 1), datetime(2026, 3, 1, 8, 30))
    assert valeurs == (24.95, "9007199254740993", *dates, "2026-13-45", "[1]")


def test_une_feuille_pleine_continue_sur_la_suivante(monkeypatch):
    monkeypatch.setattr(tableur, "LIGNES_PAR_FEUILLE", 2)
    feuilles = [list(feuille.values) for feuille in en_classeur(["n"], [[1], [2], [3]])]
    assert feuilles == [[("n",), (1,), (2,)], [("n",), (3,)]]

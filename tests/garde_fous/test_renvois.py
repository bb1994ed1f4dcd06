from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.banc_reponse import juger
from data.catalogue import Catalogue
from data.langue import en_langue
from garde_fous.reponse import Preuves, developper, verifier_reponse
from garde_fous.reponse.conventions import conventions_de
from garde_fous.resultat import Execution

MESURES = {
    "montant": {"expression": "SUM(montant)", "unite": "€"},
    "energie": {"expression": "SUM(energie)", "unite": "MWh"},
    "stock": {"expression": "SUM(stock)", "role": "niveau"},
}
CATALOGUE = Catalogue(mesures={nom: {"table": "t", **m} for nom, m in MESURES.items()})


def execution(colonnes, suite, *lignes):
    requete = f"SELECT {', '.join(f'{sql} AS {nom!r}' for nom, sql in colonnes.items())} FROM t "
    requete = requete.replace("AS '", 'AS "').replace("',", '",').replace("' FROM", '" FROM')
    resultat = {"colonnes": [*colonnes], "lignes": lignes, "tronque": False}
    return Execution(resultat=resultat, requete=requete + suite, sql_execute="")


PREUVES = Preuves(
    ["Est-ce bien 6 318 ?"],
    [
        execution(
            {"site": "site", "total": "SUM(montant)", "n": "COUNT(*)", "moy": "AVG(montant)"},
            "GROUP BY 1",
            ["Nord", 1200.5, 12, 100.04],
            ["Sud", 300, 4, 75],
            ["Est, côte", 499.5, 9, 55.5],
        ),
        execution(
            {"annee": "annee", "Énergie (an)": "SUM(energie)", "stock": "SUM(stock)"},
            "GROUP BY 1",
            [2024, 80, 7],
            [2025, 60, 9],
        ),
        execution(
            {"note": "note", "liste": "GROUP_CONCAT(x)", "tape": "6318", "texte": "texte"},
            "LIMIT 1",
            ["7.47/10", "12,15,2031", 6318, "a ``` b ~~~ SELECT 1 FROM {r1.n}"],
        ),
        execution({"mois": "mois", "n": "COUNT(*)"}, "GROUP BY 1", [2, 31], [1, 47]),
    ],
    {},
    [],
    date(2026, 12, 25),
    numeros={1: 0, 2: 1, 3: 2, 4: 3},
    conventions=conventions_de(CATALOGUE, "sqlite"),
)


@pytest.mark.parametrize(
    ("texte", "attendu"),
    [
        ("{r1.site[1]} : {r1.total[1]}", "Nord : 1 200,50 €"),
        ("{{ r1.total['sud'] }}, {r1[Est, côte].n}", "300 €, 9"),
        ("**{r1.total[Sud]}** € ou {r1.total[Sud]} euros", "**300** € ou 300 euros"),
        ("{somme(r1.total)} dont {part(r1.total[Sud])} au Sud", "2 000 € dont 15 % au Sud"),
        ("{r1.total[Nord] - r1.total[Sud]} séparent Nord et Sud", "900,50 € séparent Nord et Sud"),
        ("{r1.total[Sud] / r1.n[Sud]}, {r1.n[1] / r1.n[2]} fois plus", "75 €, 3 fois plus"),
        ("{r1.n[Sud] / somme(r1.n)} %", "16 %"),
        ("{r2.Énergie (an)[2025]}", "60 MWh"),
        ("{r2.Énergie (an)[2025]} mwh", "60 mwh"),
        ("En baisse de {r2.Énergie (an)[2] - r2.Énergie (an)[1]} MWh", "En baisse de 20 MWh"),
        ("Soit {variation(r2.Énergie (an)[2024], r2.Énergie (an)[2025])}", "Soit -25 %"),
        ("{r3.note} pour {r3.liste}", "7.47/10 pour 12,15,2031"),
        ("{r3.texte}", "a ``` b ~~~ SELECT 1 FROM {r1.n}"),
        ("{r4.n['1']} puis {r4.n[#1]}", "47 puis 31"),
        ("Non, pas 6 318 : {r1.n[Nord]}.", "Non, pas 6 318 : 12."),
        ("Le Nord est en tête et le Sud est dernier.", None),
    ],
)
def test_un_renvoi_est_ecrit_par_le_code(texte, attendu):
    ecrit, obstacles = juger(texte, PREUVES)
    assert (" ".join(ecrit.split()), obstacles) == (attendu or texte, ())


@pytest.mark.parametrize(
    ("texte", "motif"),
    [
        ("{r5.n}", "r5 n'est pas"),
        ("{r1.ca[1]}", "colonnes : site, total"),
        ("{r1.n}", "précise la ligne"),
        ("{r1.n[0]}", "ligne inconnue"),
        ("{r4.n[1]}", "plusieurs lignes"),
        ("{total}", "seuls sont permis"),
        ("{r1.n[1] + 6306}", "seuls sont permis"),
        ("{r3.tape}", "tiré des données"),
        ("{somme(r1.moy)}", "ne s'additionnent pas"),
        ("{somme(r2.stock)}", "ne s'additionnent pas"),
        ("{r1.n[1] + r1.n[1]}", "ne s'additionnent pas"),
        ("{r1.n[1] + r1.total[1]}", "même unité"),
        ("{r1.n[1] / (r1.n[2] - r1.n[2])}", "par zéro"),
        ("Le Sud fait {r1.total[Nord]}.", "1\u202f200,50"),
        ("Le Sud pèse {part(r1.total[Nord])}.", "60"),
        ("{r1.total[Sud]} $", "300 $"),
        ("{r1.total[Sud]} millions", "300 millions"),
        ("{r2.Énergie (an)[2025]} €", "60 €"),
        ("{r2.Énergie (an)[2025]} kWh", "60"),
        ("1{r1.n[Sud]}", "4"),
        ("En hausse de {r2.Énergie (an)[2024] - r2.Énergie (an)[2025]}", "20"),
        ("{r1.n[Sud] - r1.n[Nord]} de plus que le Nord.", "8"),
        ("Le Nord a {r1.total[1] - r1.total[3]} de plus que le Sud.", "701"),
        ("Oui, 6 318.", "6 318"),
        ("Le Sud fait 300 dollars.", "300 dollars"),
        ("Le Sud est en tête, avec 300 €.", "Sud est en tête"),
        ("Site le plus faible : Nord.", "le plus faible : Nord"),
    ],
)
def test_un_renvoi_faux_ou_mal_entoure_est_retenu(texte, motif):
    assert motif in " ".join(juger(texte, PREUVES)[1])


def test_un_calcul_mene_a_ses_cellules_dans_la_langue_du_lecteur():
    with en_langue("en"):
        textes, (renvoi,), _ = developper(["Gap.", "{r1.total[1] - r1.total[2]}"], PREUVES, str)
    texte = "\n\n".join(textes)
    assert texte[renvoi.debut : renvoi.fin] == "€900.50"
    assert [(c.ligne, c.colonne) for c in renvoi.cellules] == [(0, 1), (1, 1)]
    assert [c.origine for c in verifier_reponse(texte, PREUVES, [renvoi]).chiffres] == ["calcul"]


def test_un_resultat_est_designe_par_son_numero():
    assert juger("{r1.stock[2025]}", replace(PREUVES, numeros={1: 1})) == ("9", ())


MORCEAUX = (
    "{ } {r1.n[1]} {r3.note} r1.total r2.stock r3.texte [1] [Sud] ( ) + - / , somme( part( 7 € %"
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*MORCEAUX.split(), " ", "\n"]) | st.text(max_size=2)))
def test_aucun_renvoi_ne_fait_echouer_la_verification(morceaux):
    for texte in ("".join(morceaux), f"{{{''.join(morceaux)}}}"):
        assert "9137" in "".join(juger(f"{texte}\n9137 ventes", PREUVES)[1])


@pytest.mark.parametrize(
    ("nom", "formule", "attendu"),
    [
        ("x", "100.0 * SUM(a > b) / COUNT(*)", "6,5 %"),
        ("sla_pct", "100.0 * AVG(respecte)", "6,5 %"),
        ("taux_marge", "100.0 * SUM(marge) / SUM(montant)", "6,5 %"),
        ("conso", "100.0 * SUM(litres) / SUM(km)", "6,5"),
        ("x", "SUM(montant) / COUNT(*)", "6,50 €"),
        ("x", "SUM(montant) / SUM(energie)", "6,5"),
        ("x", "SUM(montant) / 1000", "6,5"),
    ],
)
def test_une_unite_n_est_ecrite_que_si_elle_est_sure(nom, formule, attendu):
    preuves = replace(PREUVES, executions=[execution({nom: formule}, "", [6.5])], numeros={1: 0})
    assert juger(f"{{r1.{nom}}}", preuves)[0].split() == attendu.split()

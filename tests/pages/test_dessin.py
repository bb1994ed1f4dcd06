"""Any result can be drawn, in any form that the analyst may choose."""

import re
from itertools import product

import pytest
import vl_convert
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from agent.resultats.colonnes import decrire_colonnes
from agent.resultats.entete import Entete
from agent.resultats.forme import Forme
from data.langue import en_langue
from pages.commun.graphiques import localiser
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.texte import nom_de_fichier

COLONNES = [
    st.integers(-(2**127), 2**127),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(["2026-01", "2026-02", "0000-01"]),
    st.sampled_from(["2026-03-01", "2026-02-31", "2026-03-01T08:00:00+01:00", "9999-12-31"]),
    st.sampled_from(["a", "<b>", "", True, 3, [1], {"a": 1}]),
]
NOMS = st.sampled_from(["annee", "id", "a.b", 'c"[0]', "", "total"])


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.data())
def test_tout_resultat_se_dessine(tirage):
    genres = tirage.draw(st.lists(st.sampled_from(COLONNES), min_size=1, max_size=3))
    ligne = st.tuples(*(genre | st.none() for genre in genres)).map(list)
    lignes = tirage.draw(st.lists(ligne, min_size=1, max_size=4))
    resultat = {"colonnes": [tirage.draw(NOMS) for _ in genres], "lignes": lignes}
    vue = Presentation(lignes, decrire_colonnes(resultat, []), set(), set(), set())
    assert "<b>" not in vue.tableau(10)
    if (forme := vue.forme) and forme.genre == "chiffre":
        assert vue.grands_chiffres(forme).count("<small>") == len(forme.y)
    elif forme:
        for genre, x in product(("barres", "ligne", "nuage"), range(len(genres))):
            graphique, _ = dessiner(lignes, vue.entetes, Forme(genre, forme.y, x, forme.serie))
            assert {"x", "y"} <= set(graphique.to_dict(validate=False)["encoding"])


@pytest.mark.parametrize(
    ("repere", "masquees", "suffit"),
    [("Bretagne", set(), True), ("x" * 200, set(), False), (None, {0}, False)],
)
def test_un_grand_chiffre_ne_remplace_le_tableau_que_s_il_dit_tout(repere, masquees, suffit):
    entetes = [Entete("Région", "axe"), Entete("Total", "mesure")]
    vue = Presentation([[repere, 12]], entetes, masquees, set(), set())
    assert vue.tient_en_chiffres(vue.forme) is suffit


@pytest.mark.parametrize(
    ("titre", "nom"),
    [("CA d'été / ../région ?", "vigie-ca-d-ete-region"), ("売上", "vigie")],
)
def test_un_fichier_porte_le_nom_de_sa_question(titre, nom):
    assert nom_de_fichier(titre) == nom


@pytest.mark.parametrize(
    ("unite", "valeurs", "ecrites"),
    [
        ("€", [12, 3.5], ["12,00", "3,50"]),
        ("%", [12, 3.5], ["12,0", "3,5"]),
        ("", [12.0, 3], ["12", "3"]),
        ("", [2, 0.25, 0.00123], ["2,00", "0,25", "0,00123"]),
    ],
)
def test_une_colonne_a_partout_les_memes_decimales(unite, valeurs, ecrites):
    vue = Presentation([[v] for v in valeurs], [Entete("", "mesure", unite)], set(), set(), set())
    assert [vue.cellule(0, valeur).split()[0] for valeur in valeurs] == ecrites


def _couts_contre_budget():
    ecart = {"role": "mesure", "serie": "Budget", "compare": (1, 2), "sens": -1}
    entetes = [
        Entete("Service", "axe"),
        Entete("Coût", "mesure", "€", serie="Réalisé"),
        Entete("Budget", "mesure", "€", serie="<Budget>"),
        Entete("Écart", unite="€", **ecart),
    ]
    lignes = [["Achats", 3e6, 2e6, 1e6], ["Ventes", 1e6, 1.5e6, -5e5]]
    total = {"colonnes": ["a", "b", "c"], "lignes": [[4e6, 3.5e6, 5e5]]}
    return Presentation(lignes, entetes, set(), set(), set(), (total,))


def test_un_cout_au_dessus_du_budget_est_defavorable():
    vue = _couts_contre_budget()
    juges = re.findall(r'title="(\w+)">(.)', vue.tableau(10))
    assert juges == [("Défavorable", "+"), ("Favorable", "-"), ("Défavorable", "+")]
    tuile = vue.total.grands_chiffres(vue.total.forme)
    assert 'title="Défavorable">▲ +500' in tuile
    assert "vs &lt;Budget&gt;" in tuile


@pytest.mark.parametrize(("langue", "graduation"), [("fr", "2\u00a0M€"), ("en", "€2M")])
def test_les_grandes_sommes_se_lisent_en_millions(langue, graduation):
    vue = _couts_contre_budget()
    with en_langue(langue):
        graphique, _notes = dessiner(vue.lignes, vue.entetes, vue.forme)
        svg = vl_convert.vegalite_to_svg(localiser(graphique).to_dict())
    assert f">{graduation}<" in svg
    assert ">Réalisé<" in svg

"""Decompositions, against figures worked out apart with pandas."""

import random

import pandas as pd
import pytest

from agent.atelier import telechargement
from agent.ecarts.lecture import en_ecart
from agent.ecarts.survol import Survol
from agent.indicateurs.plan import planifier
from audit import porte
from garde_fous.acces.utilisateur import Utilisateur
from tests.agent.test_indicateurs import charger_la_demo, declarer
from tests.outillage.agent import demander, evenements
from tests.outillage.lecteur import Lecteur, importer
from tests.outillage.tableaux import ALICE, tour_de

POURQUOI = "Pourquoi le CA a-t-il baissé en novembre ?"
PRIX = {"Table": 200, "Chaise": 50, "Lampe": 30}


@pytest.fixture
def ventes(dossier):
    """In November, Lille sells a quarter as much. There are more customers than rows shown."""
    hasard, lignes = random.Random(1), []
    for mois in (10, 11, 12):
        for client in range(4 * (mois == 11), 120 + 3 * (mois == 11)):
            for produit, prix in PRIX.items():
                agence = hasard.choice(["Lille", "Nantes", "Dijon"])
                quantite = hasard.randint(4, 6) // (4 if (mois, agence) == (11, "Lille") else 1)
                jour = f"2026-{mois}-{hasard.randint(1, 20 if mois == 12 else 28):02}"
                montant = quantite * (prix + 1.25 * (mois == 11))
                note = hasard.randint(1, 5)
                lignes.append((jour, f"Maison {client}", agence, produit, quantite, montant, note))
    colonnes = ["Date", "Client", "Agence", "Produit", "Quantité", "Montant HT", "Note"]
    table = pd.DataFrame(lignes, columns=colonnes)
    importer(ventes=table.to_csv(index=False))
    return table.assign(mois=table["Date"].str[5:7].astype(int))


def expliquer(*questions, source="essai"):
    etat = {"conversation": None}
    for question in questions:
        texte, etat = demander(question, source=source, conversation=etat["conversation"])
    return texte, etat


def parts(etat):
    resultat = etat["dernier_resultat"]
    return pd.DataFrame(resultat["lignes"], columns=resultat["colonnes"]).set_index("membre")


def par(ventes, axe, colonne="Montant HT", calcul="sum"):
    return ventes.pivot_table(colonne, axe, "mois", calcul, fill_value=0)


def ecarts(ventes, axe):
    return par(ventes, axe)[11] - par(ventes, axe)[10]


def test_l_axe_qui_concentre_l_ecart_est_retenu(ventes):
    texte, etat = expliquer(POURQUOI)
    assert parts(etat)["ecart"].to_dict() == pytest.approx(ecarts(ventes, "Agence").to_dict())
    assert "novembre 2026" in texte
    assert "octobre 2026" in texte
    assert "En baisse : Lille" in texte
    assert "Ce n'est pas" not in texte
    inscrites = [e for e in evenements("requete", etat["trace"]) if e.origine == "catalogue"]
    assert len(inscrites) == 4  # The whole, three axes at once, the parts and the effects.


def test_d_autres_tournures_lisent_le_meme_ecart(ventes):
    for question in (
        "Pourquoi le CA a baissé ?",
        "Pourquoi le CA est-il plus bas en novembre qu'en octobre ?",
        "Why is revenue down in November?",
    ):
        ecart = parts(expliquer(question)[1])["ecart"].sum()
        assert ecart == pytest.approx(ecarts(ventes, "Agence").sum())


def test_les_parts_font_l_ecart_au_dela_des_lignes_montrees(ventes):
    obtenues = parts(expliquer("Pourquoi le CA par client a baissé en novembre ?")[1])
    attendus = ecarts(ventes, "Client")
    assert obtenues["ecart"].sum() == pytest.approx(attendus.sum(), abs=1e-6)
    assert [*obtenues["ecart"][:4]] == pytest.approx([*attendus.nsmallest(4)])
    nombres = obtenues.groupby("nature")["nombre"].sum()
    assert (nombres["nouveau"], nombres["perdu"], nombres.sum()) == (3, 4, 123)


def test_volume_prix_et_mix(ventes):
    montants, quantites = par(ventes, "Produit"), par(ventes, "Produit", "Quantité")
    anciens, totaux = montants[10] / quantites[10], quantites.sum()
    volume = (totaux[11] - totaux[10]) * montants[10].sum() / totaux[10]
    mix = ((quantites[11] - quantites[10] * totaux[11] / totaux[10]) * anciens).sum()
    texte, _etat = expliquer("Why did revenue fall in November?")
    for nom, valeur in {"volume": volume, "price": 1.25 * totaux[11], "mix": mix}.items():
        assert f"{nom} effect {valeur:+,.2f}".rstrip("0").rstrip(".") in texte


def test_une_moyenne_se_partage_en_mix_et_taux(ventes):
    obtenues = parts(expliquer("Pourquoi la note moyenne par agence a changé en novembre ?")[1])
    notes, poids = par(ventes, "Agence", "Note", "mean"), par(ventes, "Agence", "Note", "count")
    poids, moyennes = poids / poids.sum(), ventes.groupby("mois")["Note"].mean()
    assert obtenues["ecart"].sum() == pytest.approx(moyennes[11] - moyennes[10])
    assert obtenues["effet_mix"].sum() == pytest.approx(((poids[11] - poids[10]) * notes[10]).sum())
    taux = poids[11] * (notes[11] - notes[10])
    assert obtenues["effet_taux"].to_dict() == pytest.approx(taux.to_dict())


def test_un_axe_essaye_par_ses_parts_n_est_pas_relu(ventes):
    _, etat = expliquer("Pourquoi la note moyenne a baissé en novembre ?")
    lues = [e.sql_propose for e in evenements("requete", etat["trace"]) if e.origine == "catalogue"]
    assert len(lues) == len({*lues}) == 5  # The whole, three axes and the effects.


def test_ni_un_code_ni_le_fichier_du_mois_ne_sont_essayes_et_le_prix_est_par_article(dossier):
    """No price moves: November only sells more of the dearer chair."""
    articles = [("Sièges", "Chaise", 50), ("Sièges", "Fauteuil", 300), ("Lampes", "Spot", 20)]

    def export(mois):
        return "Date;Code client;Nom client;Famille produit;Article;Quantité;Montant\n" + "".join(
            f"{jour:02}/{mois}/2026;C{jour % 4};Maison {jour % 4};{famille};{nom};{n};{n * prix}\n"
            for jour in range(1, 25)
            for famille, nom, prix in articles
            for n in [1 + jour % 3 + 2 * ((mois, nom) == (11, "Fauteuil"))]
        )

    importer(ventes_2026_10=export(10), ventes_2026_11=export(11))
    texte, _etat = expliquer("Pourquoi le CA a augmenté en novembre ?")
    essayes = texte.partition("Axes essayés : ")[2].partition(".")[0].replace(" et ", ", ")
    assert {*essayes.split(", ")} == {"Nom client", "Famille produit", "Article"}
    assert "effet prix 0 " in texte


def test_les_parts_se_telechargent_dans_la_langue_de_la_question(ventes):
    tour = tour_de("Why did revenue fall in November?", "essai")
    assert b"Lille;down;1;" in telechargement.preparer(ALICE, tour).fichier("csv")


def test_un_survol_donne_a_chaque_axe_ses_propres_membres(dossier):
    """An empty cell is a member, though other axes' rows are empty there too."""
    hasard = random.Random(2)
    table = pd.DataFrame(
        {
            "Date": f"2026-{hasard.choice((10, 11))}-{hasard.randint(1, 28):02}",
            "Agence": hasard.choice(["Lille", "Nantes", None]),
            "Canal": hasard.choice(["Web", "Lille", None]),
            "Montant": hasard.randint(1, 900),
        }
        for _ligne in range(300)
    )
    lecteur = importer(ventes=table.to_csv(index=False))
    demande = en_ecart(lecteur.lecteur, lecteur.lire("montant de novembre vs octobre").demande)
    plans = [planifier(lecteur.connaissance, demande.avec(axes=[a])) for a in ("agence", "canal")]
    survol = Survol(plans)
    requete = survol.requete
    lu = porte.executer(
        lecteur.contexte, requete.sql, origine="catalogue", parametres=requete.parametres
    )
    table = table.fillna("").assign(mois=table["Date"].str[5:7])
    assert [*map(sorted, survol.lire(lu.resultat["lignes"]))] == [
        sorted(par(table, axe, "Montant").to_numpy().tolist()) for axe in ("Agence", "Canal")
    ]


def test_une_fausse_premisse_est_dite_d_abord(ventes):
    texte, _etat = expliquer("Pourquoi le CA a augmenté en novembre ?")
    assert texte.startswith("**Réponse**\nCe n'est pas une hausse, mais une baisse.")


def test_un_mois_en_cours_est_compare_aux_memes_jours(ventes):
    texte, etat = expliquer("Pourquoi le CA a baissé en décembre ?")
    memes_jours = ventes[ventes["Date"].between("2026-11-01", "2026-11-20")]
    assert parts(etat)["avant"].sum() == pytest.approx(memes_jours["Montant HT"].sum())
    assert "mêmes jours" in texte


def test_une_comparaison_s_explique_puis_se_detaille(ventes):
    questions = ("CA de novembre vs octobre", "Expliquer cet écart", "Détailler l'écart : Lille")
    lille = ecarts(ventes[ventes["Agence"] == "Lille"], "Produit")
    assert parts(expliquer(*questions)[1])["ecart"].sum() == pytest.approx(lille.sum())
    assert "Lille" in parts(expliquer(questions[0], "Pourquoi ?")[1]).index


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("Pourquoi les clients retournent-ils leurs commandes ?", "hors_donnees"),
        ("Why do customers cancel?", "hors_donnees"),
        ("Pourquoi le CA va-t-il baisser en 2027 ?", "hors_donnees"),
        ("Pourquoi le nombre de clients ayant commandé a baissé en mars ?", "ecart_indecomposable"),
    ],
)
def test_ce_qui_ne_se_decompose_pas_est_decline(dossier, question, code):
    _texte, etat = expliquer(question, source="ventes")
    assert (etat["statut"], etat["code"]) == ("abstention", code)


def test_un_taux_ne_s_explique_pas_par_ce_qu_il_compte(dossier):
    question = "Pourquoi le taux d'annulation a changé en novembre ?"
    texte, etat = expliquer(question, source="ventes")
    assert "effet taux" in texte
    assert "annulee" not in parts(etat).index


def test_une_periode_d_avant_les_donnees_n_est_pas_un_zero(ventes):
    _texte, etat = expliquer("Pourquoi le CA a augmenté en octobre ?")
    texte, etat = expliquer(next(choix for choix in etat["suggestions"] if "septembre" in choix))
    assert etat["code"] == "ecart_indecomposable"
    assert "pas de chiffre en septembre 2026" in texte


def test_un_role_ne_decompose_que_ses_lignes(dossier):
    _texte, etat = demander(POURQUOI, utilisateur=Utilisateur("anne", "analyste_bretagne"))
    [[bretagne]] = Lecteur().lignes(
        mesures=["chiffre_affaires"],
        filtres=[{"axe": "region", "valeurs": ["Bretagne"]}],
        periodes=[{"debut": "2026-11-01", "fin": "2026-11-30"}],
    )
    assert parts(etat)["apres"].sum() == pytest.approx(bretagne)


def test_postgres_donne_les_parts_de_sqlite(dossier, base_postgres, monkeypatch):
    charger_la_demo(base_postgres)
    monkeypatch.setenv("BASE_AUTRE", base_postgres)
    declarer(dossier, "base_env = 'BASE_AUTRE'")
    for question in (POURQUOI, "Pourquoi le taux d'annulation a changé en novembre ?"):
        attendu, obtenu = (expliquer(question, source=nom)[0] for nom in ("ventes", "autre"))
        assert "effet mix" in obtenu
        assert obtenu.partition("**Requête")[0] == attendu.partition("**Requête")[0]
        assert obtenu.partition("Axes essayés")[2][:60] == attendu.partition("Axes essayés")[2][:60]
    assert any("GROUPING SETS" in e.sql_propose for e in evenements("requete"))
    assert evenements("refus") == []

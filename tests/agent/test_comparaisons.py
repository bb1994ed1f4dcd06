"""A controller's comparisons on imported files, against figures worked out apart with pandas."""

import pandas as pd
import psycopg
import pytest

from agent.atelier.retouches import Retouches
from agent.indicateurs import Demande, calculer
from agent.indicateurs.enonce import enoncer
from agent.resultats.colonnes import juger
from agent.resultats.croisement import TOTAL, croiser
from agent.resultats.forme import Forme, choisir_forme
from data.erreurs import Refus
from garde_fous.acces.utilisateur import Utilisateur
from tests.agent.test_ecarts import expliquer as poser
from tests.agent.test_ecarts import parts
from tests.outillage import gestion
from tests.outillage.agent import demander
from tests.outillage.faux_gemini import call, text
from tests.outillage.gestion import en_csv
from tests.outillage.lecteur import Lecteur, importer

CA, PREVU = "Montant HT (€)", "Budget CA (€)"
VENTES, BUDGET = gestion.ventes(), gestion.budget()
NOVEMBRE = {"debut": "2026-11-01", "fin": "2026-11-30"}


def ventes(debut, fin):
    return VENTES[VENTES["Date pièce"].between(debut, fin)]


def ca(debut, fin):
    return ventes(debut, fin)[CA].sum()


def face(valeur, reference):
    return [reference, valeur - reference, 100 * (valeur - reference) / reference]


def lignes(*questions):
    texte, etat = poser(*questions)
    assert etat["statut"] == "repondu", (texte, etat["suggestions"])
    return etat["dernier_resultat"]["lignes"]


def verifier(obtenues, reels, prevus):
    """Each member of either side, with its figure, its budget and their gap."""
    attendues = pd.concat([reels, prevus], axis="columns", keys=["a", "b"]).fillna(0)
    assert {ligne[0]: ligne[1:4] for ligne in obtenues} == {
        membre: pytest.approx([a, b, a - b]) for membre, (a, b) in attendues.iterrows()
    }


def jugements(lecteur, question):
    calcul = lecteur.calculer(**dict(lecteur.lire(question).demande))
    resultat = calcul.execution.resultat
    ecart = resultat["colonnes"].index("ecart")
    return {
        ligne[0]: juger(ligne, [*calcul.entetes], ecart) * (1 if ligne[ecart] > 0 else -1)
        for ligne in resultat["lignes"]
    }


@pytest.fixture
def lecteur(dossier):
    return importer(ventes=en_csv(VENTES), budget_2026=en_csv(BUDGET))


def test_plusieurs_references_tiennent_dans_un_tableau(lecteur):
    novembre = ca("2026-11-01", "2026-11-30")
    attendue = [
        novembre,
        *face(novembre, ca("2026-10-01", "2026-10-31")),
        *face(novembre, ca("2025-11-01", "2025-11-30")),
        *face(novembre, BUDGET[BUDGET["Mois"] == "11/2026"][PREVU].sum()),
    ]
    assert lignes("CA de novembre vs M-1, N-1 et budget") == [pytest.approx(attendue)]
    assert lignes("November revenue vs last month and last year") == [pytest.approx(attendue[:7])]
    cumuls = [ca(f"{annee}-01-01", f"{annee}-11-30") for annee in (2025, 2026)]
    assert lignes("cumul à fin novembre vs N-1")[0][:2] == pytest.approx(cumuls)
    assert lignes("CA cumulé par mois en 2026 vs 2025")[10][1:3] == pytest.approx(cumuls)


def test_une_plage_de_mois_se_compare_en_entier(lecteur):
    reel = ca("2026-03-01", "2026-06-30")
    prevu = BUDGET[BUDGET["Mois"].isin([f"0{mois}/2026" for mois in range(3, 7)])][PREVU].sum()
    assert lignes("CA de mars à juin 2026 vs budget")[0][:2] == pytest.approx([reel, prevu])
    attendue = pytest.approx([ca("2025-03-01", "2025-06-30"), reel])
    assert lignes("CA de mars à juin 2026 vs N-1")[0][:2] == attendue
    assert lignes("revenue from March to June 2026 vs last year")[0][:2] == attendue


def test_une_periode_en_cours_se_compare_aux_memes_jours(lecteur):
    decembre, an_passe = ca("2026-12-01", "2026-12-18"), ca("2025-12-01", "2025-12-18")
    texte, etat = poser("CA de décembre vs N-1")
    assert etat["dernier_resultat"]["lignes"][0][:2] == pytest.approx([an_passe, decembre])
    assert "arrêtée au 18 décembre 2026, elle est comparée aux mêmes jours" in texte
    assert lignes("CA 2026 vs 2025 par mois")[-1][1:3] == pytest.approx([an_passe, decembre])
    attendue = [decembre, *face(decembre, ca("2026-11-01", "2026-11-18"))]
    assert lignes("CA de décembre vs novembre")[-1][1:] == pytest.approx(attendue)


def test_un_budget_a_part_n_est_jamais_gonfle(lecteur):
    clos = BUDGET[BUDGET["Mois"] != "12/2026"]
    reels = ventes("2026-01-01", "2026-11-30").groupby("Région")[CA].sum()
    prevus = clos.groupby("Région")[PREVU].sum()
    verifier(lignes("réalisé vs budget par région"), reels, prevus)
    assert {"Sud", "Corse"} == {*reels.index} ^ {*prevus.index}
    assert lignes("CA du Sud vs budget")[0][1] == prevus["Sud"]
    assert dict(lignes("budget par région")) == BUDGET.groupby("Région")[PREVU].sum().to_dict()
    taux = dict(lignes("taux de réalisation du budget par région"))
    assert taux["Nord"] == pytest.approx(100 * reels["Nord"] / prevus["Nord"])
    assert {*jugements(lecteur, "CA vs budget par région").values()} == {1}
    mois = lignes("variation du CA par mois en 2026", "et vs budget ?")
    assert [ligne[2] for ligne in mois] == [*clos.groupby("Mois")[PREVU].sum()]
    assert "son budget est entier" in poser("CA de décembre vs budget")[0]


def test_ce_que_le_budget_ne_dit_pas_est_refuse_avec_sa_raison(lecteur):
    for question, raison in {
        "CA vs budget par agence": "pas détaillé par Agence",
        "CA vs budget à Lille": "pas détaillé par Agence",
        "CA vs budget par semaine": "établi par mois",
        "CA du 15 mars au 20 juin vs budget": "établi par mois",
        "CA 2025 vs budget": "Le budget va du 1er janvier 2026",
        "marge vs budget": "n'a pas de budget",
    }.items():
        texte, etat = poser(question)
        assert (question, etat["code"]) == (question, "budget_incomparable")
        assert raison in texte


def test_un_role_qui_ne_voit_qu_une_region_ne_la_compare_pas_au_budget_entier(lecteur, regler):
    filtre = '"\\"Région\\" = \'Nord\'"'
    regler(f"[roles.nord.sources.essai]\nfiltres_lignes = {{ ventes = {filtre} }}")
    regler(
        "[roles.tout_le_nord.sources.essai]\n"
        f"filtres_lignes = {{ ventes = {filtre}, budget_2026 = {filtre} }}"
    )
    question = "CA de novembre vs budget"
    _texte, etat = demander(question, source="essai", utilisateur=Utilisateur("anne", "nord"))
    assert etat["code"] == "budget_incomparable"
    _texte, etat = demander(question, source="essai", utilisateur=Utilisateur("a", "tout_le_nord"))
    prevu = BUDGET.set_index(["Mois", "Région"])[PREVU]["11/2026", "Nord"]
    assert etat["dernier_resultat"]["lignes"][0][1] == prevu


def test_les_totaux_d_un_tableau_croise_viennent_du_moteur(lecteur):
    demande = Demande(mesures=["compte(nombre_ventes, raison_sociale)"], axes=["article", "agence"])
    calcul = calculer(lecteur.contexte, lecteur.connaissance, demande, totaux=True)
    totaux = [total.execution.resultat for total in calcul.totaux]
    cases = croiser(calcul.execution.resultat["lignes"], calcul.entetes, totaux).cases
    attendu = VENTES.pivot_table("Raison sociale", "Article", "Agence", "nunique", margins=True)
    noms = {"All": TOTAL}
    assert cases == {(noms.get(a, a), noms.get(b, b)): n for (a, b), n in attendu.stack().items()}


def test_les_commandes_ajoutent_des_references(lecteur):
    simple = Retouches(lecteur.connaissance, lecteur.lire("CA de novembre").demande)
    (novembre,) = simple.demande.periodes
    offertes = simple.references(novembre)
    demande = simple.sur("date_piece", novembre, [*offertes])
    assert lecteur.lignes(**dict(demande)) == lignes("CA de novembre vs M-1, N-1 et budget")
    assert Retouches(lecteur.connaissance, demande).references_prises() == {*offertes}


def test_un_taux_prend_le_second_axe(lecteur):
    calcul = lecteur.calculer(**dict(lecteur.lire("CA et taux de marge par mois en 2026").demande))
    obtenues, janvier = calcul.execution.resultat["lignes"], ventes("2026-01-01", "2026-01-31")
    assert obtenues[0][2] == pytest.approx(100 * janvier["Marge (€)"].sum() / janvier[CA].sum())
    assert choisir_forme(obtenues, [*calcul.entetes], set()) == Forme("barres", (1,), 0, taux=2)


def test_chaque_ecart_d_une_comparaison_s_explique(lecteur):
    question, novembre = "CA de novembre vs M-1, N-1 et budget", ca("2026-11-01", "2026-11-30")
    for bouton, reference in {
        "Expliquer l'écart vs octobre 2026": ca("2026-10-01", "2026-10-31"),
        "Expliquer l'écart vs novembre 2025": ca("2025-11-01", "2025-11-30"),
        "Expliquer l'écart vs Budget": BUDGET[BUDGET["Mois"] == "11/2026"][PREVU].sum(),
    }.items():
        assert parts(poser(question, bouton)[1])["ecart"].sum() == pytest.approx(
            novembre - reference
        )
    texte, _etat = poser("Pourquoi le CA est-il en dessous du budget en novembre ?")
    assert "n'est pas en dessous du budget, mais au-dessus" in texte
    assert "sans réalisé" in texte
    assert "not below the budget" in poser("Why did revenue miss budget in November?")[0]


def test_un_exercice_a_cheval_n_est_pas_une_annee_civile(lecteur):
    _texte, etat = poser("CA de l'exercice 2025-2026")
    assert "du 1er avril 2025 au 31 mars 2026" in " ".join(etat["suggestions"])
    catalogue = lecteur.connaissance.catalogue
    lecteur.connaissance.catalogue = catalogue.model_copy(update={"debut_exercice": 4})
    exercice, passe = ca("2025-04-01", "2026-03-31"), ca("2024-04-01", "2025-03-31")
    assert lecteur.issue("CA de l'exercice 2025-2026") == [[pytest.approx(exercice)]]
    for question in ("CA exercice 2025-2026 vs N-1", "CA exercice 2025/26 vs 2024-2025"):
        assert lecteur.issue(question)[0][:2] == pytest.approx([passe, exercice])
    assert lecteur.issue("CA de cet exercice") == [[pytest.approx(ca("2026-04-01", "2027-03-31"))]]
    assert lecteur.issue("CA à fin novembre") == [[pytest.approx(ca("2026-04-01", "2026-11-30"))]]


def test_un_modele_de_langage_compare_au_budget(lecteur, gemini):
    demande = {"mesures": ["montant_ht"], "axes": ["mois"], "contre": ["budget"]}
    gemini(call("calculer_indicateur", **demande), text("Janvier : {r1.ecart[1]}."))
    _texte, etat = demander("CA vs budget par mois", source="essai")
    janvier = ca("2026-01-01", "2026-01-31") - BUDGET[BUDGET["Mois"] == "01/2026"][PREVU].sum()
    assert etat["dernier_resultat"]["lignes"][0][3] == pytest.approx(janvier)
    assert "au 30 novembre 2026" in etat["avertissements"][0]


def test_un_budget_en_scenario(dossier):
    livre = gestion.grand_livre()
    lecteur = importer(grand_livre=en_csv(livre))
    clos = livre[livre["Période"].between("2026-01-01", "2026-11-30")]
    sommes = clos.groupby(["Scénario", "Service"])["Montant (€)"].sum()
    for question in ("réalisé vs budget par service en 2026", "2026 budget vs actual by service"):
        verifier(lignes(question), sommes["Réel"], sommes["Budget"])
    depassent = (sommes["Réel"] - sommes["Budget"]).loc[lambda ecart: ecart > 0]
    assert {r[0] for r in lignes("quels services dépassent le budget en 2026 ?")} == {
        *depassent.index
    }
    assert {*jugements(lecteur, "écart au budget par service").values()} == {-1}
    filtree = {"mesures": ["montant"], "contre": ["budget"], "periodes": [NOVEMBRE]}
    reel = [{"axe": "scenario", "valeurs": ["Réel"]}]
    assert lecteur.lignes(**filtree, filtres=reel) == lecteur.lignes(**filtree)


def test_un_budget_en_colonne(dossier):
    couts = gestion.couts()
    lecteur = importer(suivi=en_csv(couts))
    sommes = couts.dropna().groupby("Poste")[["Réalisé", "Budget"]].sum()
    for question in ("réalisé vs budget par poste", "écart au budget par poste"):
        verifier(lignes(question), sommes["Réalisé"], sommes["Budget"])
    ecarts = sommes["Réalisé"] - sommes["Budget"]
    assert [r[0] for r in lignes("top 2 des postes par écart au budget")] == [
        *ecarts.nlargest(2).index
    ]
    assert {*jugements(lecteur, "réalisé vs budget par poste").values()} == {-1}


def test_un_budget_par_agence_se_lit_par_region_et_dans_son_unite(dossier):
    """Its file spells branches in capitals, counts in k€, and names its columns like the sales."""
    agences = {"LILLE": 9.5, "ARRAS": 8, "NANTES": 7, "LYON": 11, "BREST": 3}
    budget = pd.DataFrame(
        {"Période": fin, "Site": agence, "CA (k€)": montant, "Marge (k€)": 2}
        for fin in pd.date_range("2026-01-01", periods=12, freq="ME")
        for agence, montant in agences.items()
    )
    importer(ventes=en_csv(VENTES), budget=en_csv(budget))
    novembre = ventes("2026-11-01", "2026-11-30")
    prevus = pd.Series({a.title() if a != "BREST" else a: 1000 * m for a, m in agences.items()})
    reels = novembre.groupby("Agence")[CA].sum()
    verifier(lignes("CA de novembre vs budget par agence"), reels, prevus)
    regions = {ligne[0]: ligne[2] for ligne in lignes("CA de novembre vs budget par région")}
    assert regions == {"Nord": 17500, "Ouest": 7000, "Est": 11000, "Corse": 0, None: 3000}
    assert lignes("CA de novembre") == [[pytest.approx(reels.sum())]]
    marge = novembre["Marge (€)"].sum()
    assert lignes("marge de novembre vs budget")[0][:2] == pytest.approx([marge, 10000])
    assert lignes("CA de novembre à Lille vs budget")[0][:2] == pytest.approx(
        [reels["Lille"], 9500]
    )


def test_les_versions_d_un_budget_ne_s_additionnent_pas(dossier):
    initial, revise = BUDGET.assign(Version="Initial"), BUDGET.assign(Version="Révisé")
    budget = pd.concat([initial, revise.assign(**{PREVU: 1000})])
    importer(ventes=en_csv(VENTES), budget=en_csv(budget))
    with pytest.raises(Refus, match="Initial et Révisé"):
        Lecteur("essai").calculer(mesures=["montant_ht"], contre=["budget"])
    assert lignes("CA de novembre vs budget révisé")[0][1] == 4000


def test_une_colonne_d_exercices_dit_quand_ils_commencent(dossier):
    suivi = pd.DataFrame(
        {
            "Exercice": f"{mois.year - (mois.month < 7)}-{mois.year + (mois.month >= 7)}",
            "Mois": f"{mois:%m/%Y}",
            "Budget initial": 1000,
            "Budget révisé": 1100,
            "Réalisé": (rang + 900) * (rang < 22),
        }
        for rang, mois in enumerate(gestion.MOIS)
    )
    importer(suivi=en_csv(suivi))
    attendus = [suivi["Réalisé"][6:10].sum(), suivi["Réalisé"][18:22].sum()]
    assert lignes("réalisé exercice 2026-2027 vs N-1")[0][:2] == attendus
    choix = poser("réalisé vs budget en octobre")[1]["suggestions"]
    assert [lignes(question)[0][1] for question in choix[:2]] == [1000, 1100]


def test_un_budget_annuel_sans_date(dossier):
    budget = "Région;Objectif\nNord;250000\nOuest;200000\nSud;50000\n"
    importer(ventes=en_csv(VENTES), objectifs_2026=budget)
    reels = ventes("2026-01-01", "2026-12-31").groupby("Région")[CA].sum()
    prevus = pd.Series({"Nord": 250000, "Ouest": 200000, "Sud": 50000})
    verifier(lignes("CA vs objectif par région"), reels, prevus)
    for question in ("CA de novembre vs objectif", "CA vs objectif par mois"):
        assert poser(question)[1]["code"] == "budget_incomparable"


def test_un_compte_de_resultat_anglais_juge_chaque_rubrique(dossier):
    montants = {"Revenue": (900, 1000, 950), "Payroll": (520, 500, 510), "Rent": (90, 100, 100)}
    lecteur = importer(
        pnl=pd.DataFrame(
            {"Posting Date": jour, "Scenario": scenario, "Account": compte, "Amount USD": montant}
            for mois in (9, 10, 11)
            for compte, siens in montants.items()
            for scenario, montant in zip(("Actual", "Budget", "Forecast"), siens, strict=True)
            for jour in [f"2026-{mois:02}-{13 + mois if scenario == 'Actual' else 1:02}"]
        ).to_csv(index=False)
    )
    question = "actuals vs forecast by account in October"
    assert {r[0]: r[1:3] for r in lignes(question)} == {
        compte: [siens[0], siens[2]] for compte, siens in montants.items()
    }
    assert jugements(lecteur, question) == {"Revenue": 1, "Payroll": -1, "Rent": -1}
    with pytest.raises(Refus, match="établi par mois"):
        lecteur.calculer(mesures=["amount_usd"], axes=["semaine"], contre=["budget"])


def test_un_budget_sur_postgres(dossier, base_postgres, regler, monkeypatch):
    with psycopg.connect(base_postgres) as base:
        base.execute(
            "CREATE TABLE ventes (date_vente date, region text, agence text, montant numeric);"
            "INSERT INTO ventes VALUES ('2026-10-09', 'Nord', 'Lille', 10.5),"
            " ('2026-11-03', 'Nord', 'Lille', 20.5), ('2026-11-20', 'Nord', 'Arras', 30),"
            " ('2026-11-21', 'Est', 'Metz', 7);"
            "CREATE TABLE budget (mois date, agence text, montant numeric);"
            "INSERT INTO budget VALUES ('2026-10-01', 'LILLE', 5), ('2026-11-01', 'LILLE', 25),"
            " ('2026-11-01', 'ARRAS', 15), ('2026-11-01', 'METZ', 9)"
        )
    monkeypatch.setenv("BASE_GESTION", base_postgres)
    regler("[sources.essai]\nbase_env = 'BASE_GESTION'\ntables = ['ventes', 'budget']")
    obtenues = lignes("montant de novembre vs budget par région")
    assert [ligne[:4] for ligne in obtenues] == [["Nord", 50.5, 40, 10.5], ["Est", 7, 9, -2]]


def test_un_nom_sans_pluriel_sur_n_en_recoit_pas(dossier):
    importer(ventes=en_csv(VENTES), registre_personnel="Service;Poste\nA;x\nA;y\nB;x\nB;x\n")
    lecteur = Lecteur("essai")
    demande = lecteur.lire("top 10 des clients par CA").demande
    enonce = enoncer(lecteur.connaissance, demande)
    assert enonce == "Raison sociale : top 10 par Montant HT (€)"
    assert lecteur.lire(enonce).demande == demande
    decompte = lecteur.calculer(mesures=["nombre_registre_personnel"]).entetes[0]
    assert decompte.libelle == "Nombre de lignes (registre personnel)"

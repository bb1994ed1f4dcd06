"""What a model types by itself: arithmetic, units, rankings and trends."""

from dataclasses import replace
from datetime import date

import pytest

from benchmarks.banc_reponse import juger
from garde_fous.reponse import Preuves, verifier_reponse
from garde_fous.reponse.conventions import UnitesDeclarees
from garde_fous.resultat import Execution


def preuves(requete, colonnes, *lignes, question="?"):
    resultat = {"colonnes": colonnes, "lignes": lignes, "tronque": False}
    execution = Execution(resultat=resultat, requete=requete, sql_execute="")
    return Preuves([question], [execution], {}, [], date(2026, 12, 25))


SILOS = preuves(
    "SELECT silo, SUM(poids_kg) AS recolte, AVG(attente_jours) AS attente FROM t GROUP BY 1",
    ["silo", "recolte", "attente"],
    ["Arras", 52_400, 3.5],
    ["Le Mans", 31_150, 21],
    ["Dole", 16_450, 7.2],
)
MOIS = preuves(
    "SELECT strftime('%Y-%m', jour) AS mois, COUNT(*) AS visites FROM t GROUP BY 1",
    ["mois", "visites"],
    ["2026-03", 840],
    ["2026-04", 1130],
    ["2026-05", 975],
)
POSTE = preuves(
    "SELECT SUM(vote) AS budget, SUM(paye) AS depenses FROM t",
    ["budget", "depenses"],
    [64_000, 57_300],
    question="A-t-on dépensé 60 000 ?",
)
PODIUM = preuves(
    "SELECT silo, SUM(poids) AS n FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 2",
    ["silo", "n"],
    ["Arras", 524],
    ["Dole", 164],
)
TRAINS = preuves(
    "SELECT COUNT(*) AS trains, SUM(supprime) AS supprimes, AVG(attente) AS attente,"
    " 100.0 * SUM(en_retard) / COUNT(*) AS retard FROM t",
    ["trains", "supprimes", "attente", "retard"],
    [5120, 87, 6.4, 12.3],
)
CAISSE = preuves(
    "SELECT SUM(vente_ht) AS ca FROM t",
    ["ca"],
    [81_400],
    question="Le CA a-t-il dépassé 90 000 € ?",
)
SEMAINES = preuves(
    "SELECT strftime('%Y-W%W', jour) AS semaine, COUNT(*) AS appels FROM t GROUP BY 1",
    ["semaine", "appels"],
    ["2026-W11", 310],
    ["2026-W12", 284],
    question="A-t-on dépassé 400 appels une semaine ?",
)
CIBLES = preuves(
    "SELECT agence, ventes, objectif FROM t",
    ["agence", "ventes", "objectif"],
    ["Brest", 910, 850],
    ["Nancy", 640, 700],
)

ANNEES = preuves(
    "SELECT an, SUM(poids_kg) AS poids_kg, AVG(retard) AS taux_retard FROM t GROUP BY 1",
    ["an", "poids_kg", "taux_retard"],
    [2025, 48_300, 0.18],
    [2026, 41_700, 0.12],
)
SOLDES = preuves(
    "SELECT site, SUM(solde_cad) AS solde FROM t GROUP BY 1",
    ["site", "solde"],
    ["Laval", 7300],
    ["Gaspé", -410],
    ["Sorel", -2650],
)
LOYERS = preuves(
    "SELECT ville, AVG(loyer) AS loyer_mensuel, AVG(trajet_minutes) AS trajet FROM t GROUP BY 1",
    ["ville", "loyer_mensuel", "trajet"],
    ["Albi", 612, 85],
    ["Pau", 745, 40],
)
ANNEE = preuves("SELECT COUNT(*) AS n FROM t WHERE jour LIKE '2025%'", ["n"], [1500])
ESSENCES = replace(
    preuves("SELECT essence, prix FROM t ORDER BY 2 LIMIT 1", ["essence", "prix"], ["Pin", 58]),
    conventions=UnitesDeclarees(valeurs={"essence": {"Pin", "Chêne"}}),
)
A_REBOURS = preuves(
    "SELECT site, v_2025 - v_2026 AS ecart FROM t", ["site", "ecart"], ["Albi", -340], ["Pau", 125]
)
DECALEE = preuves(
    "SELECT an, LAG(v) OVER (ORDER BY an) - v AS ecart FROM t", ["an", "ecart"], [2026, -340]
)
FIDELES = preuves(
    "SELECT COUNT(*) AS n FROM (SELECT id FROM t GROUP BY 1 HAVING COUNT(*) > 20)", ["n"], [37]
)
REBUTS = preuves(
    "SELECT atelier, COUNT(*) AS pieces, SUM(rebut) AS rebuts FROM t GROUP BY 1 ORDER BY 2 DESC",
    ["atelier", "pieces", "rebuts"],
    ["Fonte", 4100, 123],
    ["Forge", 2600, 221],
    ["Presse", 1300, 56],
)
ARRETS = preuves(
    "SELECT parc, SUM(h) FILTER (an = 2025) AS h_2025, SUM(h) FILTER (an = 2026) AS h_2026 FROM t"
    " GROUP BY 1",
    ["parc", "h_2025", "h_2026"],
    ["Nord", 572, 674],
    ["Sud", 372, 391],
    ["Est", 815, 790],
)
STOCKS = preuves("SELECT an, stock FROM t", ["an", "stock"], [2025, 4120], [2026, 5285])
BAUX = preuves("SELECT SUM(loyer_aud) AS loyer_mensuel_aud FROM t", ["loyer_mensuel_aud"], [24_100])
RECETTES = preuves(
    "SELECT AVG(billet) AS billet, AVG(boisson) AS boisson FROM t",
    ["billet", "boisson"],
    [8.03, 1.79],
)
MEDIANE = preuves("SELECT MEDIAN(prix) AS mediane FROM t", ["mediane"], [236])
PARTS = preuves(
    "SELECT canal, 100.0 * COUNT(*) / SUM(COUNT(*)) OVER () AS part FROM t GROUP BY 1 LIMIT 1",
    ["canal", "part"],
    ["Web", 54.6],
)
SEMAINE = preuves("SELECT COUNT(*) AS n FROM t WHERE jour > date('now', '-7 days')", ["n"], [84])
AGENCES = preuves(
    "SELECT agence, SUM(montant_eur) AS ca_eur, COUNT(*) AS locations FROM t GROUP BY 1",
    ["agence", "ca_eur", "locations"],
    ["Lyon Part-Dieu", 28_555, 114],
    ["Nice Terminal 2", 27_867, 128],
    ["Paris Orly", 19_040, 77],
    ["Lille Europe", 6120, 31],
)
MARCHES = preuves(
    "SELECT pays, AVG(cout) AS cout FROM t GROUP BY 1 ORDER BY 2",
    ["pays", "cout"],
    ["Germany", 51.8],
    ["UK", 68.5],
)
FRANCHISES = preuves(
    "SELECT franchise_eur, AVG(verse_eur) AS verse_eur FROM t GROUP BY 1",
    ["franchise_eur", "verse_eur"],
    [150, 3364],
    [300, 3192],
    [500, 2911],
)
PANNES = preuves(
    "SELECT SUM(perte_kwh) AS perte_kwh, COUNT(*) AS pannes FROM t",
    ["perte_kwh", "pannes"],
    [326_584, 19],
    question="On a bien perdu 500 000 kWh ?",
)
RECORD = preuves(
    "SELECT site, SUM(ca) AS ca FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    ["site", "ca"],
    ["Albi", 8547],
)
VISITES = replace(MOIS, questions=["Les visites ont-elles baissé en mai ?"])
AUCUNE = preuves("SELECT id FROM t WHERE poids > charge", ["id"], question="Des surcharges ?")


@pytest.mark.parametrize(
    ("preuve", "vrai", "faux"),
    [
        (SILOS, "La récolte totalise 100 t.", "La récolte totalise 110 t."),
        (SILOS, "En tout, 100 000 kg.", "Arras a récolté 100 000 kg."),
        (SILOS, "Arras pèse 52 % de la récolte.", "Dole pèse 52 % de la récolte."),
        (SILOS, "Arras a 35 950 kg de plus que Dole.", "Dole a 35 950 kg de plus qu'Arras."),
        (SILOS, "Arras a 21 250 kg de plus que Le Mans.", "Arras a 21 250 kg de plus que Dole."),
        (SILOS, "Arras et Dole font 68 850 kg.", "Arras et Le Mans font 68 850 kg."),
        (SILOS, "Arras took 3.2 times as much as Dole.", "Arras took twice as much as Dole."),
        (SILOS, "Arras : 52,4 tonnes.", "Arras : 52 400 tonnes."),
        (SILOS, "Arras : 52 400 kilos.", "Arras : 52 400 litres."),
        (SILOS, "Arras attend 3,5 j.", "Arras attend dans 3,5 % des cas."),
        (SILOS, "Le Mans waits 3 weeks.", "Le Mans waits 21 weeks."),
        (SILOS, "Arras attend 3,5 jours.", "On attend 31,7 jours en tout."),
        (SILOS, "Arras is the quickest, at 3.5 days.", "Dole is the quickest, at 7.2 days."),
        (
            SILOS,
            "Dole est le moins rempli (16 450 kg).",
            "Le Mans est le moins rempli (31 150 kg).",
        ),
        (SILOS, "52 400 of Arras and 16 450 of Dole.", "16 450 of Arras and 52 400 of Dole."),
        (MOIS, "Avril progresse de 34,5 %.", "Avril progresse de 25,7 %."),
        (MOIS, "Visits fell 14% in May.", "Visits rose 14% in May."),
        (MOIS, "En hausse jusqu'en avril (1 130).", "En baisse jusqu'en avril (1 130)."),
        (MOIS, "Visits rose, to 975 in May.", "Visits rose every month, to 975 in May."),
        (POSTE, "Il reste 6 700.", "Il reste 7 600."),
        (POSTE, "On a dépensé 57 300.", "On a dépensé 64 000."),
        (POSTE, "Non : 57 300, soit 2 700 de moins.", "Non : 57 300, soit 2 700 de plus."),
        (SILOS, "Arras récolte plus que Dole.", "Dole récolte plus qu'Arras."),
        (SILOS, "Dole is slower than Arras.", "Dole is slower than Le Mans."),
        (SILOS, "Le Mans 2e, avec 31 150 kg.", "Dole 2e, avec 16 450 kg."),
        (SILOS, "Le Mans est le plus lent (21 j).", "Le Mans est le plus rapide (21 j)."),
        (SILOS, "Arras : 52 400 kg au total.", "En tout, 52 400 kg."),
        (SILOS, "Arras : 52 400 kg.", "Arras : 52 400 m³."),
        (SILOS, "Arras : 52 400.", "Arras : 52 400 €."),
        (MOIS, "Le maximum est en avril.", "Le maximum est en mai."),
        (MOIS, "Les visites baissent en mai.", "Les visites augmentent en mai."),
        (MOIS, "Visites : 840 → 1 130.", "Visites : 1 130 → 840."),
        (MOIS, "En hausse à 1 130 en avril.", "Stable à 1 130 en avril."),
        (TRAINS, "87 trains ont été supprimés.", "5 120 trains ont été supprimés."),
        (TRAINS, "Attente moyenne : 6,4.", "Attente maximale : 6,4."),
        (TRAINS, "12.3% ran late.", "12.3% ran on time."),
        (TRAINS, "12,3 % sont en retard.", "12,3 % sont sans retard."),
        (CAISSE, "Revenue was €81,400.", "The margin was €81,400."),
        (CAISSE, "81 400 € HT.", "81 400 € TTC."),
        (CAISSE, "Non : 81 400 €, pour un objectif de 90 000 €.", "Oui, avec 81 400 €."),
        (CIBLES, "Brest dépasse son objectif.", "Nancy dépasse son objectif."),
        (CIBLES, "Nancy a vendu pour 640.", "Nancy a vendu pour 700."),
        (SEMAINES, "Non : 284 appels en semaine 12.", "Non : 284 appels en semaine 14."),
        (PODIUM, "Arras a 360 de plus que Dole.", "Arras pèse 76 % du total."),
        # A figure belongs to the labels of its clause, stored elsewhere or nowhere included.
        (ESSENCES, "Le pin vaut 58.", "Le chêne vaut 58."),
        (SILOS, "Arras (52 400) et Dole (16 450).", "Arras (52 400) et Reims (16 450)."),
        (ANNEES, "41,7 t cette année, contre 48,3.", "48,3 t cette année, contre 41,7."),
        (ANNEE, "1 500 en 2025.", "1 500 en mars 2025."),
        # Arithmetic is judged by the same words as a cell.
        (SILOS, "Dole a 14 700 kg de moins que Le Mans.", "Dole devance Le Mans de 14 700 kg."),
        (MOIS, "En moyenne, 982 visites.", "En tout, 982 visites."),
        (ANNEE, "1 500, soit 125 par mois.", "1 500 par mois."),
        (TRAINS, "87,7 % ne sont pas en retard.", "87,7 % sont en retard."),
        (ANNEES, "On a perdu 6 600 kg.", "On a perdu 41 700 kg."),
        # A predicate holds for the rows that it is said of.
        (SILOS, "Dole (16 450 kg) ferme la marche.", "Dole (16 450 kg) est en tête."),
        (SILOS, "Deux silos dépassent 30 t.", "Trois silos dépassent 30 t."),
        (SILOS, "Aucun silo ne dépasse 60 t.", "Aucun silo ne dépasse 40 t."),
        (SILOS, "Hors Dole, tous dépassent 30 t.", "Tous dépassent 30 t."),
        (SOLDES, "Deux sites sont déficitaires.", "Tous les sites sont bénéficiaires."),
        (SOLDES, "La plus forte perte est à Sorel.", "La plus forte perte est à Gaspé."),
        (CIBLES, "Nancy manque son objectif.", "Toutes ont atteint leur objectif."),
        (LOYERS, "À Pau, le loyer est plus élevé.", "À Albi, le loyer est plus élevé."),
        (ANNEES, "Le taux de retard s'améliore.", "Le taux de retard se dégrade."),
        (CAISSE, "Objectif manqué : 81 400 €.", "Objectif atteint : 81 400 €."),
        # A claim that no result can test does not pass beside a real figure.
        (ANNEE, "1 500 en 2025.", "1 500 en 2025, en nette hausse."),
        (ANNEE, "Il y en a 1 500.", "Il y en a 1 500, au-dessus de la moyenne du secteur."),
        (ANNEE, "2025 en compte 1 500.", "1 500 en 2025, la meilleure année."),
        # Units.
        (SOLDES, "Laval : 7 300 $.", "Laval : 7 300 €."),
        (LOYERS, "Albi : 612 par mois.", "Albi : 612 par an."),
        (LOYERS, "Albi est à 1 h 25.", "Albi est à 1 h 45."),
        (ANNEES, "12 % de retard en 2026.", "0,12 % de retard en 2026."),
        (TRAINS, "Près de 12 trains sur 100.", "Près de 3 trains sur 10."),
        (BAUX, "A$24,100 a month.", "US$24,100 a month."),
        (BAUX, "$24,100, or $289,200 a year.", "$24,100, or $289,200 a month."),
        # The earlier year less the later one is negative for a rise.
        (A_REBOURS, "Albi est en hausse de 340.", "Albi est en baisse de 340."),
        (A_REBOURS, "Pau recule de 125.", "Pau progresse de 125."),
        (A_REBOURS, "Albi : +340.", "Albi : -340."),
        (A_REBOURS, "Albi progresse.", "Albi recule."),
        (A_REBOURS, "La plus forte baisse est à Pau.", "La plus forte baisse est à Albi."),
        (DECALEE, "En hausse de 340.", "En baisse de 340."),
        # A threshold or a mark is recalled on its own side.
        (FIDELES, "37 ont plus de 20 commandes.", "37 ont moins de 20 commandes."),
        (CAISSE, "81 400 €, sous les 90 000 €.", "81 400 €, au-dessus de 90 000 €."),
        (PARTS, "Plus de la moitié : 54,6 %.", "Moins de la moitié : 54,6 %."),
        (SEMAINE, "84 du 19 au 25 décembre.", "84 du 17 au 25 décembre."),
        # A figure does not pass for a part, a whole or a gap that it is not.
        (SILOS, "100 000 kg, dont 52 400 à Arras.", "52 400 kg, dont 100 000 à Arras."),
        (SILOS, "Arras a 35 950 kg de plus que Dole.", "Arras a 52 400 kg de plus que Dole."),
        (PARTS, "Le web fait 54,6 %, le reste 45,4 %.", "Le web fait 45,4 %, le reste 54,6 %."),
        (ARRETS, "Sud : 372 → 391.", "Sud : 572 → 391."),
        (STOCKS, "Le stock gagne 1 165.", "Le stock total est de 9 405."),
        (RECETTES, "8,03 de billet, 1,79 de boisson.", "8,03 de billet, 9,82 de boisson."),
        (RECETTES, "Le billet vaut 8,03.", "La boisson pèse 22,3 % du total."),
        (REBUTS, "La Forge fait 32,5 % des pièces.", "La Forge fait 32,5 % des rebuts."),
        # Arithmetic of two steps.
        (REBUTS, "400 rebuts sur 8 000, soit 5 %.", "400 rebuts sur 8 000, soit 6 %."),
        (REBUTS, "Les 2 premiers font 6 700 pièces.", "Les 2 premiers font 5 400 pièces."),
        (ARRETS, "De 1 759 à 1 855, soit +5,5 %.", "De 1 759 à 1 855, soit -5,2 %."),
        (AGENCES, "Les deux premières cumulent 56 422 €.", "Les deux premières cumulent 47 595 €."),
        (MOIS, "De mars à avril, 1 970 visites.", "D'avril à mai, 1 970 visites."),
        (PANNES, "326 584 kWh, 173 416 kWh de moins.", "326 584 kWh, 173 416 kWh de plus."),
        (PANNES, "19 pannes, à 17 189 kWh par panne.", "326 584 kWh chacune."),
        # A gap or a share of unnamed rows must not pass for a miscopied cell.
        (MOIS, "Mars : 840. Avril : 1 130.", "Mars : 840. Avril : 290."),
        (AGENCES, "Lyon pèse un tiers du CA. Nice suit.", "Lyon pèse deux tiers du CA. Nice suit."),
        (MOIS, "Un maximum de 1 130 en avril.", "Un maximum de 1 730 en avril."),
        # A row has other names: one word of its label, a country's, the number that groups it.
        (AGENCES, "Nice fait 27 867 €.", "Nice fait 28 555 €."),
        (MARCHES, "68,5 au Royaume-Uni.", "68,5 en Allemagne."),
        (FRANCHISES, "2 911 € pour 500 € de franchise.", "2 911 € pour 300 € de franchise."),
        # A figure measures what its noun says, or else what its neighbour does.
        (PANNES, "Il y a 19 pannes.", "Il y a 326 584 pannes."),
        (AGENCES, "28 555 € à Lyon, 19 040 € à Orly.", "28 555 € à Lyon, 77 à Orly."),
        (BAUX, "The monthly rent is $24,100.", "The annual rent is $24,100."),
        (LOYERS, "Albi is 1 hour 25 minutes away.", "Albi is 1 hour 45 minutes away."),
        # The figures that follow a claim, and the query's order, say what it is about.
        (
            AGENCES,
            "Nice mène, avec 128 locations.\n\nÉté.",
            "Lyon mène, avec 114 locations.\n\nÉté.",
        ),
        (AGENCES, "Orly est 3e (19 040 €).", "Orly est 4e (19 040 €)."),
        (ANNEES, "Mieux qu'avant : 12 % contre 18 %.", "Plus qu'avant : 12 % contre 18 %."),
        (RECORD, "Albi est le plus élevé (8 547).", "Albi est le plus faible (8 547)."),
        (MOIS, "De mars à mai, il passe de 840 à 975.", "Il passe de 975 à 840."),
        # A yes or a no answers the question, read as a claim.
        (VISITES, "Oui : 975 visites.", "Non : 975 visites."),
        (PANNES, "Non, 326 584 kWh.", "Oui, 326 584 kWh."),
        (AUCUNE, "Non, aucune.", "Oui, il y en a."),
        # Counts of rows.
        (SILOS, "Tous sauf un dépassent 30 t.", "Tous sauf un dépassent 40 t."),
        (ARRETS, "Deux parcs progressent.", "Trois parcs progressent."),
        # An offer or a method states nothing, and hides nothing that is stated.
        (ANNEE, "1 500. Voulez-vous 2024 ?", "1 500 en 2024. Voulez-vous le détail ?"),
        (ANNEE, "1 500. I can show the top 10.", "1 500. I can list the 320 late ones."),
        (ANNEE, "Je peux lister ceux de plus de 50 €.", "Je peux citer les plus de 9 000 ventes."),
        (ANNEE, "I can rerun it over 18 months.", "I can confirm over 9,000 orders."),
        (TRAINS, "Arrondi à 0,1 point.", "Arrondi à 0,3 point."),
        (MEDIANE, "236 : la moitié sont en dessous.", "236 : un tiers sont en dessous."),
    ],
)
def test_une_affirmation_est_verifiee_sur_les_cellules(preuve, vrai, faux):
    assert verifier_reponse(vrai, preuve).sans_preuve == ()
    assert not verifier_reponse(faux, preuve).conforme


def test_un_quotient_a_l_envers_est_retenu():
    preuve = replace(PANNES, numeros={1: 0})
    assert not juger("{r1.perte_kwh / r1.pannes} par panne", preuve)[1]
    assert juger("{r1.pannes / r1.perte_kwh} par panne", preuve)[1]


def test_un_chiffre_altere_passe_rarement_pour_un_calcul():
    textes = (f"Lyon fait 114 locations et Nice {n}." for n in range(10, 1000) if n != 128)
    assert sum(verifier_reponse(texte, AGENCES).conforme for texte in textes) < 5


def test_un_calcul_tape_mene_a_ses_cellules():
    texte = "Avril compte **290** visites de plus que mars."
    (calcul,) = verifier_reponse(texte, MOIS).calculs
    assert (texte[calcul.debut : calcul.fin], calcul.calcul) == ("290", "visites[2] - visites[1]")
    assert [(cellule.ligne, cellule.colonne) for cellule in calcul.cellules] == [(1, 1), (0, 1)]

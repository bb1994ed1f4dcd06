"""`vigie tableau`, and the files that it writes."""

import base64
import re
from datetime import date, datetime
from html.parser import HTMLParser
from io import BytesIO

import openpyxl
import pytest
from click.testing import CliRunner

from agent.tableaux import depot
from agent.tableaux.tuile import Tuile
from audit.consultation.reference import export_de, reference
from tests.outillage.tableaux import ALICE, BOB, tableau_de
from vigie.ligne_de_commande import vigie

PIEGE = '=HYPERLINK("http://example.com")<script>x</script><img src=x>'


def exporter(*arguments, statut=0):
    sortie = CliRunner().invoke(vigie, ["tableau", *arguments], catch_exceptions=False)
    assert sortie.exit_code == statut, sortie.stderr
    return sortie


@pytest.fixture
def piege(dossier):
    tableau = tableau_de(
        "CA par mois en 2026",
        "taux de retour en novembre",
        f"SELECT '{PIEGE}' || canal AS nom, COUNT(*) AS n FROM commandes GROUP BY canal",
        titre=PIEGE,
    )
    for tuile in tableau.tuiles[::2]:
        depot.remplacer(ALICE, tableau, tuile, tuile.avec(titre=PIEGE, affichage="les_deux"))
    for texte, mois in ((PIEGE, 10), ("Pour novembre", 11)):
        commentaire = Tuile(genre="commentaire").commentee(texte, date(2026, mois, 1))
        depot.ajouter(ALICE, tableau, commentaire)
    return tableau.id


def test_le_html_est_un_seul_fichier_inerte_que_vigie_reconnait(piege):
    octets = exporter(piege, "--mois", "2026-10").stdout_bytes
    html, balises, lecteur = octets.decode(), [], HTMLParser()
    lecteur.handle_starttag = lambda nom, attributs: balises.append((nom, dict(attributs)))
    lecteur.feed(html)
    assert not {"script", "link", "a", "iframe"} & {nom for nom, _ in balises}
    images = [attributs["src"] for nom, attributs in balises if nom == "img"]
    assert [base64.b64decode(i.partition("svg+xml;base64,")[2])[:4] for i in images] == [
        b"<svg"
    ] * 2
    assert "Octobre 2026" in html and re.search(r"206\s440,24", html)
    assert html.count("Ne suit pas le mois") == 1
    assert "Pour novembre" not in html and "nov. 2026" not in html
    sortie = export_de(BytesIO(octets))
    assert reference(sortie.trace) in html
    assert sortie.evenement.colonnes_lues["commandes.canal"] == "montree"
    assert export_de(BytesIO(octets.replace(b"440,24", b"440,25"))) is None


def test_le_classeur_a_de_vraies_dates_des_formats_et_aucune_formule(piege):
    octets = exporter(piege, "--mois", "2026-10", "--format", "xlsx").stdout_bytes
    synthese, serie, libre = openpyxl.load_workbook(BytesIO(octets))
    cases = [c for f in (synthese, serie, libre) for r in f.rows for c in r if c.value is not None]
    assert {c.data_type for c in cases if str(c.value).startswith("=")} == {"s"}
    mois, montant = next(r for r in serie.rows if r[0].value == datetime(2026, 10, 1))[:2]
    assert (mois.number_format, montant.value) == ("mmm yyyy", 206_440.24)
    assert "€" in montant.number_format
    (taux,) = (c for r in synthese.rows for c in r if "%" in c.number_format)
    assert taux.value == pytest.approx(5 / 159)
    assert any(reference(export_de(BytesIO(octets)).trace) in str(c.value) for c in cases)
    assert "ne suit pas le mois" in libre["A2"].value


def test_un_role_donne_ses_propres_chiffres_et_ses_seuls_tableaux(dossier):
    national, breton = (
        exporter("monthly REVIEW", "--format", "xlsx", *options).stdout_bytes
        for options in ([], ["--role", "analyste_bretagne"])
    )
    regions = [
        {c.value for f in openpyxl.load_workbook(BytesIO(octets)) for c in f["A"]}
        for octets in (national, breton)
    ]
    assert ["Grand Est" in vues for vues in regions] == [True, False]
    assert "Bretagne" in regions[1]
    exporter(tableau_de().id, "--role", "analyste_bretagne", statut=3)
    exporter("Revue mensuelle", "--role", "auditeur", statut=3)


def test_une_erreur_dit_quoi_faire_et_n_ecrit_rien(dossier):
    premier, _second = tableau_de(), depot.creer(BOB, "ventes", "Revue")
    for arguments, statut, attendu in (
        (["Revu"], 3, "Revue mensuelle"),
        (["Revue"], 3, f"{premier.id} (alice)"),
        ([premier.id, "--mois", "11/2026"], 1, "AAAA-MM"),
    ):
        sortie = exporter(*arguments, statut=statut)
        assert attendu in sortie.stderr and not sortie.stdout_bytes


def test_une_tuile_en_panne_laisse_le_fichier_mais_se_voit_du_planificateur(dossier):
    tableau = tableau_de("CA de novembre")
    perdue = Tuile(genre="indicateur", titre="Marge", demande={"mesures": ["disparue"]})
    depot.ajouter(ALICE, tableau, perdue)
    sortie = exporter("Revue", statut=1)
    assert re.search(r"203\s469,56", sortie.stdout) and sortie.stderr.startswith("Marge")

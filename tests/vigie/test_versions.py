"""Earlier versions, deleted tables, and accidents."""

import random
import subprocess
import sys

import pytest

from audit.administration import bases
from audit.consultation import recherche
from data.erreurs import ErreurVigie
from tests.outillage.fichiers import classeur
from tests.outillage.imports import ADMINISTRATEUR, avertissements, commande, lignes, regler, tables
from tests.outillage.serveur import RACINE


def version(numero):
    return {"export.csv": f"Ville;Montant;Marge\nLyon;{numero};1\nNice;0;2\n"}


def test_les_cinq_dernieres_versions_reviennent_sous_les_regles_du_jour(deposer, dossier):
    for numero in range(1, 8):
        deposer(version(numero))
    regler(colonnes_masquees=["export.Marge"], filtres_lignes={"export": "Ville = 'Lyon'"})
    for numero in (6, 5, 4, 3, 2):
        commande("restaurer")
        assert lignes("SELECT * FROM export") == [["Lyon", numero, None]]
    assert "pas de version précédente" in commande("restaurer", statut=1)
    premiere_annulee = commande("restaurer", "--liste", "--json")[-1]
    commande("restaurer", "--version", str(premiere_annulee["version"]))
    assert lignes("SELECT Montant FROM export") == [[7]]
    bases.retirer_source(ADMINISTRATEUR)
    assert not (dossier / "sources" / "s").exists()


def test_une_version_sans_une_table_ou_une_colonne_masquee_se_restaure(deposer):
    deposer({"export.csv": "Ville;Montant\nLyon;5\n"})
    deposer(
        version(2) | {"paies.csv": "Agent;Net\nA;1\n"}, "--masquer", "Marge", "--masquer", "Net"
    )
    rapport = commande("restaurer", "--json")
    assert rapport["changements"]["export"][:2] == [
        "Lignes : 2 → 1",
        "Total de « Montant » : 2 → 5",
    ]
    assert (tables(), lignes("SELECT * FROM export")) == (["export"], [["Lyon", 5]])
    commande("restaurer", "--version", "2")
    assert lignes("SELECT Marge, Net FROM export, paies") == [[None, None]] * 2


def test_une_feuille_disparue_est_signalee_et_sa_table_se_supprime(deposer):
    ventes, stock = [["Ville", "Montant"], ["Lyon", 1]], [["Article", "Cout"], ["A", 2]]
    deposer({"suivi.xlsx": classeur(Ventes=ventes, Stock=stock)}, "--masquer", "Cout")
    rapport = deposer({"suivi (1).xlsx": classeur(Ventes=ventes)}, "--remplacer")
    assert "La feuille « Stock » n'est plus dans le classeur" in avertissements(rapport)
    commande("supprimer", "--table", "stock")
    assert tables() == ["ventes"]
    assert "n'a plus" in commande("supprimer", "--table", "stock", statut=1)
    commande("restaurer")
    assert lignes("SELECT * FROM stock") == [["A", None]]


@pytest.mark.parametrize("degat", ["absente", "vide", "tronquee", "brouillee"])
def test_une_base_abimee_se_repare_en_important(deposer, dossier, degat):
    stock = {"stock.csv": "Article;Cout\nA;2\n"}
    deposer(version(1) | stock, "--masquer", "Cout")
    base = dossier / "sources/s/s.duckdb"
    octets = base.read_bytes()
    base.unlink()
    if degat != "absente":
        bruit = octets[:13_000] + random.Random(0).randbytes(len(octets) - 13_000)
        base.write_bytes({"vide": b"", "tronquee": octets[:20_000], "brouillee": bruit}[degat])
    with pytest.raises(ErreurVigie, match=r"s\.duckdb est (abîmé|introuvable).*importer à nouveau"):
        lignes("SELECT * FROM export")
    assert "à importer de nouveau ; leurs règles les attendent : stock" in avertissements(
        deposer(version(2))
    )
    assert lignes("SELECT sum(Montant) FROM export") == [[2]]
    deposer(stock)
    assert lignes("SELECT * FROM stock") == [["A", None]]


def test_un_bloc_abime_ne_coute_que_sa_table(deposer, dossier):
    hasard = random.Random(0)
    gros = {
        "gros.csv": "Lot;Montant\n"
        + "".join(f"x;{hasard.getrandbits(38)}\n" for _ in range(150_000))
    }
    deposer(version(1))
    deposer(gros)
    base = dossier / "sources/s/s.duckdb"
    octets = bytearray(base.read_bytes())
    # The blocks that hold the random numbers are those with nearly no zero.
    bloc = min(range(12_288, len(octets), 2**18), key=lambda d: octets[d : d + 2**18].count(0))
    octets[bloc + 99] ^= 1
    base.write_bytes(octets)
    with pytest.raises(ErreurVigie, match="abîmé"):
        lignes("SELECT sum(Montant) FROM gros")
    assert "elle est refaite" in avertissements(deposer(gros))
    assert lignes("SELECT count(Montant), (SELECT sum(Montant) FROM export) FROM gros") == [
        [150_000, 1]
    ]


TUEUR = """
import os, pathlib, sys
from vigie.ligne_de_commande import vigie
remplacer = pathlib.Path.replace
def mourir(fichier, cible):
    if pathlib.Path(cible).name == "s.duckdb":
        if sys.argv[1] == "apres":
            remplacer(fichier, cible)
        os._exit(9)
    return remplacer(fichier, cible)
pathlib.Path.replace = mourir
vigie(["importer", *sys.argv[2:], "--source", "s"])
"""


@pytest.mark.parametrize(("moment", "attendu"), [("avant", [1]), ("apres", [2, None])])
def test_un_import_tue_ne_se_dit_pas_fait_et_laisse_la_source_sure(
    deposer, tmp_path, moment, attendu
):
    deposer({"export.csv": "Montant\n1\n"})
    (tmp_path / "export.csv").write_text("Montant;Contact\n2;a@exemple.fr\n")
    (tmp_path / "stock.csv").write_text("Article;Cout\nA;2\n")
    arguments = [moment, tmp_path / "export.csv", tmp_path / "stock.csv"]
    assert subprocess.run([sys.executable, "-c", TUEUR, *arguments], cwd=RACINE).returncode == 9
    actions = [e.evenement.action for e in recherche.parcourir() if e.evenement.type == "politique"]
    assert actions == ["preparation", "import", "preparation"]
    assert lignes("SELECT * FROM export") == [attendu]
    assert len(commande("restaurer", "--liste", "--json")) == (moment == "apres")
    deposer({"stock.csv": "Article;Cout\nA;2\n"})
    assert tables() == ["export", "stock"]

import pytest

from data.configuration import configuration
from data.edition import editer
from data.erreurs import ErreurConfiguration, ErreurVigie

ECRIT_A_LA_MAIN = """\
# Nos réglages
[sources.a]
base = "a.db"  # copie de la nuit
tables = [
    "x",  # la principale
    "y",
]

[limites]
appels_outils = 5
"""


@pytest.fixture
def fichier(dossier):
    (dossier / "vigie.toml").write_text(ECRIT_A_LA_MAIN, encoding="utf-8", newline="")
    return dossier / "vigie.toml"


def definir(chemin, valeur):
    with editer() as edition:
        edition.definir(chemin.split("/"), valeur)
        edition.enregistrer()


@pytest.mark.parametrize("fin", ["\n", "\r\n"])
def test_seul_ce_qui_change_est_touche(fichier, fin):
    fichier.write_text(ECRIT_A_LA_MAIN, encoding="utf-8", newline=fin)
    fichier.chmod(0o640)
    droits = fichier.stat().st_mode
    definir("sources/a/tables", ["x", "z"])
    assert fichier.read_bytes().decode() == ECRIT_A_LA_MAIN.replace('"y"', '"z"').replace("\n", fin)
    assert fichier.stat().st_mode == droits


@pytest.mark.parametrize(
    "texte",
    [
        ECRIT_A_LA_MAIN,
        '[sources]\na.base = "a.db"',
        'sources.a.base = "a.db"',
        'sources = {a = {base = "a.db"}}',
        '[sources.a]\nbase = "a.db"\nfiltres_lignes.x = "1"\ntables = []',
        '[sources.a]\nbase = "a.db"\n[limites]\n[sources.a.filtres_lignes]\n[roles.c]',
    ],
)
def test_toute_disposition_se_modifie(fichier, texte):
    fichier.write_text(texte, encoding="utf-8")
    filtres = {'é "t".x': "nom = 'l''été'\n-- \\"}
    definir("sources/a/filtres_lignes", filtres)
    definir("sources/a/colonnes_masquees", ["x.C.A. net"])
    definir("sources/b", {"base": "b.db"})
    sources = configuration().sources
    assert (sources["a"].filtres_lignes, sources["b"].base) == (filtres, "b.db")
    assert sources["a"].colonnes_masquees == ["x.C.A. net"]


def test_une_nouvelle_table_ne_separe_rien_de_son_commentaire(fichier):
    definir("sources/b", {"base": "b.db"})
    assert fichier.read_text(encoding="utf-8") == ECRIT_A_LA_MAIN + '\n[sources.b]\nbase = "b.db"\n'


def test_une_faute_n_atteint_pas_le_fichier(fichier):
    with pytest.raises(ErreurConfiguration, match="soit base, soit base_env"):
        definir("sources/a/base_env", "URL")
    assert fichier.read_text(encoding="utf-8") == ECRIT_A_LA_MAIN


def test_une_retouche_faite_entre_temps_est_gardee(fichier):
    with editer() as edition:
        edition.definir(["sources", "a", "titre"], "A")
        fichier.write_text(ECRIT_A_LA_MAIN + "appels_modele = 3\n", encoding="utf-8")
        with pytest.raises(ErreurVigie, match="entre-temps"):
            edition.enregistrer()
    assert configuration().limites.appels_modele == 3

import pytest

from data import environnement
from data.configuration import configuration
from data.erreurs import ErreurConfiguration
from data.sources import source
from tests.outillage.agent import demander

SOURCE = '[sources.a]\nbase = "a.db"\ntables = ["t"]\n'


@pytest.mark.parametrize(
    ("texte", "cause"),
    [
        (SOURCE + 'colonnes_masques = ["t.x"]', r"sources\.a\.colonnes_masques \(clé inconnue\)"),
        (SOURCE + 'colonnes_masquees = "t.x"', "attend une liste"),
        (SOURCE + "titre = «A»", "line 4.*guillemets droits"),
        ("[audit]\nretention_jours = true", "retention_jours .attend un nombre entier"),
        ("[limites]\ncout_par_jour = inf", "cout_par_jour .attend un nombre"),
        ('[prix.a]\nentree = "0,3"\nsortie = 1', "entree .attend un nombre tel que 2.5"),
        ("[limites]\nappels_outils = 0", "doit dépasser 0"),
        ("format = 2", r"format \(valeurs permises : 1\)"),
        ('source_par_defaut = "b"', ": source inconnue : b"),
        (SOURCE + "[roles.Analystes.sources.a]", "s'écrit analyste"),
        (SOURCE + '[roles.analyste.sources.a]\ntables = ["u"]', "n'autorise pas : u"),
        ('[sources.a]\nbase_env = "VIGIE_ABSENTE"', "VIGIE_ABSENTE"),
    ],
)
def test_une_faute_est_nommee(dossier, texte, cause):
    (dossier / "vigie.toml").write_text(texte, encoding="utf-8")
    with pytest.raises(ErreurConfiguration, match=cause):
        source("a", "analyste")


def test_le_fichier_est_relu_tel_que_le_bloc_notes_l_enregistre(dossier):
    assert list(configuration().sources) == ["ventes"]
    (dossier / "vigie.toml").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    assert list(configuration().sources) == ["a"]


@pytest.fixture
def lire_env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(environnement, "RACINE", tmp_path)
    monkeypatch.setattr(environnement, "charger_env", environnement.charger_env.__wrapped__)
    # Set first, so that the value that `.env` gives is removed after the test.
    monkeypatch.setenv("VIGIE_ESSAI", "")
    monkeypatch.delenv("VIGIE_ESSAI")

    def lire(encodage, texte="VIGIE_ESSAI = oui \r\n"):
        (tmp_path / ".env").write_text(texte, encoding=encodage, newline="")
        return environnement.variable("VIGIE_ESSAI")

    return lire


def test_un_env_de_windows_se_lit(lire_env):
    assert lire_env("utf-8-sig") == "oui"


def test_un_env_en_utf_16_nomme_sa_cause(lire_env):
    with pytest.raises(ErreurConfiguration, match="UTF-8"):
        lire_env("utf-16")
    texte, etat = demander("Combien de clients ?")
    assert (etat["statut"], etat["code"], "UTF-8" in texte) == ("erreur", "configuration", True)


@pytest.mark.parametrize("ligne", ['VIGIE_ESSAI="secret', "VIGIE_ESSAI: secret"])
def test_une_ligne_illisible_d_un_env_est_nommee_sans_etre_citee(lire_env, ligne):
    with pytest.raises(ErreurConfiguration, match="ligne 3") as erreur:
        lire_env("utf-8", f"# titre\n\n{ligne}\n")
    assert "secret" not in str(erreur.value)


def test_un_chemin_dont_dotenv_a_lu_les_barres_est_refuse(monkeypatch):
    monkeypatch.setenv("VIGIE_DOSSIER", "C:\temp")
    with pytest.raises(ErreurConfiguration, match="guillemets doubles"):
        environnement.dossier()


def test_un_tilde_peut_commencer_un_nom(dossier):
    (dossier / "vigie.toml").write_text(SOURCE.replace("a.db", "~ventes.db"), encoding="utf-8")
    assert source("a").base == str(dossier / "~ventes.db")

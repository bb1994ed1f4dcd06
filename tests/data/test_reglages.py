import pytest

from data import environnement
from data.configuration import configuration
from data.erreurs import ErreurConfiguration
from data.sources import source

SOURCE = '[sources.a]\nbase = "a.db"\ntables = ["t"]\n'


@pytest.mark.parametrize(
    ("texte", "cause"),
    [
        (SOURCE + 'colonnes_masques = ["t.x"]', r"sources\.a\.colonnes_masques \(clé inconnue\)"),
        (SOURCE + 'colonnes_masquees = "t.x"', "attend une liste"),
        (SOURCE + "titre = «A»", "line 4.*guillemets droits"),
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

    def lire(encodage):
        (tmp_path / ".env").write_text("VIGIE_ESSAI = oui \r\n", encoding=encodage, newline="")
        return environnement.variable("VIGIE_ESSAI")

    return lire


def test_un_env_de_windows_se_lit(lire_env):
    assert lire_env("utf-8-sig") == "oui"


def test_un_env_en_utf_16_nomme_sa_cause(lire_env):
    with pytest.raises(ErreurConfiguration, match="UTF-8"):
        lire_env("utf-16")

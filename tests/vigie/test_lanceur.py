import pytest
from click.testing import CliRunner

from tests.outillage.oidc import ecrire_secrets
from vigie import lanceur
from vigie.ligne_de_commande import vigie


@pytest.fixture
def demarrages(dossier, monkeypatch):
    """The options that the server would start with: these tests must not really listen."""
    appels = []
    monkeypatch.setattr(lanceur.cli, "main", lambda arguments, **_: appels.append(arguments))
    monkeypatch.setattr(lanceur.signal, "signal", lambda *_: None)
    return appels


def test_par_defaut_seule_cette_machine_est_servie(demarrages):
    assert CliRunner().invoke(vigie, ["--port", "9001"]).exit_code == 0
    attendues = {"--server.address=127.0.0.1", "--server.port=9001"}
    assert attendues | {"--server.allowedHosts=localhost"} <= set(demarrages[0])


def test_une_autre_adresse_est_refusee_sans_connexion(demarrages, monkeypatch):
    sortie = CliRunner().invoke(vigie, ["--adresse", "0.0.0.0"])
    assert (sortie.exit_code, demarrages) == (1, [])
    assert "VIGIE_ACCES_LIBRE" in sortie.stderr

    monkeypatch.setenv("VIGIE_ACCES_LIBRE", "1")
    CliRunner().invoke(vigie, ["--adresse", "0.0.0.0"])
    assert "--server.address=0.0.0.0" in demarrages[0]


def test_avec_oidc_seul_l_hote_public_est_ajoute(demarrages, dossier):
    ecrire_secrets(dossier, "https://vigie.example.com", "https://id.example.com")
    CliRunner().invoke(vigie, ["--adresse", "0.0.0.0"])
    assert "--server.allowedHosts=vigie.example.com" in demarrages[0]
    assert demarrages[0][-1] == f"--secrets.files={dossier / 'secrets.toml'}"

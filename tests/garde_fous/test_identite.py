import time

import pytest

from data.erreurs import ErreurConfiguration
from garde_fous.acces import identite
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.oidc import ecrire_secrets

pytestmark = pytest.mark.usefixtures("dossier")


def personne(**revendications):
    return identite.identite_oidc({"sub": "u-1", "iat": time.time(), **revendications})


def regler(dossier, texte):
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as fichier:
        fichier.write("\n" + texte)


@pytest.mark.parametrize(
    ("revendications", "roles"),
    [
        ({}, ()),
        ({"groups": ["ventes"]}, ()),
        ({"groups": "analyste"}, ("analyste",)),
        ({"roles": ["analyste_bretagne"]}, ("analyste_bretagne",)),
        ({"groups": ["auditeur"], "roles": ["administrateur"]}, ()),
        ({"groups": {"administrateur": False}}, ()),
    ],
)
def test_un_groupe_ne_donne_par_son_nom_qu_un_role_d_analyste(revendications, roles):
    assert personne(**revendications).roles == roles


@pytest.mark.parametrize("droit", ["auditer", "administrer"])
def test_un_role_maison_privilegie_demande_aussi_ses_groupes(dossier, droit):
    regler(dossier, f'[roles.direction]\ndroits = ["analyser", "{droit}"]')
    assert personne(groups=["direction"]).roles == ()
    regler(dossier, '\ngroupes = ["direction"]')
    assert personne(groups=["direction"]).roles == ("direction",)


def test_une_page_prend_parmi_les_roles_tenus_celui_qui_l_ouvre(dossier):
    regler(dossier, '[roles.auditeur]\ngroupes = ["conformite"]')
    double = personne(groups=["analyste", "conformite"])
    assert double.utilisateur("analyste", "auditer").role == "auditeur"
    assert double.utilisateur("auditeur", "analyser").role == "analyste"
    assert not double.utilisateur("", "administrer").peut("administrer")


def test_les_groupes_configures_remplacent_le_nom_du_role(dossier):
    regler(dossier, '[roles.auditeur]\ngroupes = ["conformite"]')
    assert personne(groups=["auditeur"]).roles == ()
    assert personne(groups=["conformite"]).utilisateur(None).peut("auditer")


def test_une_revendication_peut_etre_un_chemin_ou_une_url(dossier):
    regler(dossier, '[identite]\ngroupes = ["realm_access.roles", "https://example.com/roles"]')
    assert personne(realm_access={"roles": ["analyste"]}).roles == ("analyste",)
    assert personne(**{"https://example.com/roles": ["analyste"]}).roles == ("analyste",)


def test_seule_une_adresse_verifiee_nomme_quelqu_un(dossier):
    regler(dossier, '[roles.administrateur]\ngroupes = ["alice@example.com"]')
    verifiee = personne(email="Alice@example.com", email_verified=True)
    assert (verifiee.id, verifiee.roles) == ("Alice@example.com", ("administrateur",))
    declaree = personne(email="alice@example.com", email_verified=False)
    assert (declaree.id, declaree.roles, declaree.courriel) == ("u-1", (), "")


def test_l_identifiant_configure_est_obligatoire(dossier):
    regler(dossier, '[identite]\nidentifiant = "preferred_username"')
    assert personne(preferred_username="alice").id == "alice"
    with pytest.raises(ErreurConfiguration, match="preferred_username"):
        personne()


@pytest.mark.parametrize("debut", [1, None, "demain"])
def test_un_jeton_ancien_ou_sans_date_est_refuse(debut):
    with pytest.raises(identite.ConnexionRequise):
        personne(iat=debut, exp=time.time() + 60, groups=["administrateur"])


def test_une_session_a_sa_propre_duree(dossier):
    debut = time.time() - 7 * 3600
    jeton = {"iat": debut, "exp": debut + 300, "groups": ["analyste"]}
    assert personne(**jeton).roles == ("analyste",)
    regler(dossier, "[identite]\nsession_heures = 6.5")
    with pytest.raises(identite.ConnexionRequise):
        personne(**jeton)


def test_un_groupe_de_keycloak_est_un_chemin(dossier):
    regler(dossier, '[roles.auditeur]\ngroupes = ["conformite", "/siege/risques"]')
    assert personne(groups=["/analyste", "/conformite"]).roles == ("analyste", "auditeur")
    assert personne(groups=["/siege/risques"]).roles == ("auditeur",)
    assert personne(groups=["/stagiaires/conformite", "/risques"]).roles == ()


@pytest.mark.parametrize(
    ("garantie", "nom"),
    [
        ({}, "u-1"),
        ({"xms_edov": True}, "a@example.com"),
        ({"xms_edov": "1"}, "a@example.com"),
        ({"xms_edov": False}, "u-1"),
        ({"xms_edov": "0"}, "u-1"),
        ({"xms_edov": True, "email_verified": False}, "u-1"),
    ],
)
def test_entra_id_garantit_une_adresse_a_sa_facon(garantie, nom):
    assert personne(email="a@example.com", preferred_username="b", **garantie).id == nom


def test_on_ne_prend_qu_un_role_que_l_on_tient():
    assert personne(groups=["analyste"]).utilisateur("administrateur").role == "analyste"
    assert not personne().utilisateur("administrateur").peut("analyser")


def test_un_role_de_demonstration_est_un_autre_utilisateur():
    locale = identite.identite_locale()
    assert locale.utilisateur("inconnu") == utilisateur_local()
    essai = locale.utilisateur("analyste_bretagne")
    assert (essai.id, essai.demo) == ("demo-analyste_bretagne", True)


@pytest.mark.parametrize("hote", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501"])
def test_sans_connexion_cette_machine_est_servie(hote):
    assert identite.exiger_serveur_local("127.0.0.1", {"Host": hote}) is None


@pytest.mark.parametrize(
    ("adresse", "en_tetes"),
    [
        (None, {}),
        ("0.0.0.0", {"Host": "localhost"}),
        ("::", {}),
        ("127.0.0.1", {"Host": "127.0.0.1.example.com"}),
        ("127.0.0.1", {"Host": "["}),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.7"}),
    ],
)
def test_sans_connexion_les_autres_ne_sont_servis_que_sur_demande(adresse, en_tetes, monkeypatch):
    with pytest.raises(ErreurConfiguration, match="VIGIE_ACCES_LIBRE"):
        identite.exiger_serveur_local(adresse, en_tetes)
    monkeypatch.setenv("VIGIE_ACCES_LIBRE", "1")
    identite.exiger_serveur_local(adresse, en_tetes)


@pytest.mark.parametrize(
    ("contenu", "cause"),
    [("[auth", "TOML"), ("[oauth]", "redirect_uri"), ("[auth]\nclient_id = 'a'", "cookie_secret")],
)
def test_des_secrets_abimes_ne_coupent_pas_la_connexion(contenu, cause):
    identite.fichier_secrets().write_text(contenu)
    with pytest.raises(ErreurConfiguration, match=cause):
        identite.adresse_de_retour([str(identite.fichier_secrets())])


def test_des_secrets_que_le_serveur_ignore_sont_signales(dossier):
    assert identite.adresse_de_retour([]) is None
    ecrire_secrets(dossier, "https://vigie.example.com", "https://id.example.com")
    with pytest.raises(ErreurConfiguration, match=r"--secrets\.files"):
        identite.adresse_de_retour([])

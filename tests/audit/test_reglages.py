"""Edits made by hand, and the retention of what is not in the log."""

import time
from datetime import UTC, datetime

import pytest

from agent.atelier import conservation, conversations, tickets
from audit import porte
from audit.administration import politiques
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal import integrite, reglages
from data.configuration import configuration
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.agent import demander, evenements
from tests.outillage.journal import AUDITEUR, contexte


def lire():
    porte.executer(contexte(), "SELECT 1", origine="analyste")


def remplacer(fichier, avant, apres):
    texte = fichier.read_text("utf-8")
    assert avant in texte
    fichier.write_text(texte.replace(avant, apres, 1), "utf-8")


def test_une_retouche_est_journalisee_une_fois_avant_de_servir(magasin, dossier):
    lire()
    veille = datetime.now(UTC)
    remplacer(dossier / "vigie.toml", "# Vigie's settings", "# Only a comment")
    lire()
    remplacer(dossier / "vigie.toml", '"clients.nom", ', "")
    lire()
    reglages._vus.clear()
    lire()
    types = [entree.evenement.type for entree in recherche.parcourir()]
    assert types == ["requete", "requete", "politique", "requete", "requete"]
    (retouche,) = evenements("politique")
    cle = "sources.ventes.colonnes_masquees"
    assert (retouche.action, retouche.fichier) == ("manuelle", "vigie.toml")
    assert retouche.avant == {cle: ["clients.nom", "clients.email"]}
    assert retouche.apres == {cle: ["clients.email"]}
    assert "clients.nom" in reglages.configuration_du(veille).sources["ventes"].colonnes_masquees
    assert reglages.configuration_du(datetime(2020, 1, 1, tzinfo=UTC)) is None


def test_un_catalogue_retouche_l_est_aussi_meme_casse_entre_temps(dossier):
    lire()
    catalogue = dossier / "sources/ventes/catalogue.toml"
    sain = catalogue.read_text("utf-8")
    catalogue.write_text("= faux")
    lire()
    catalogue.write_text(f'{sain}\n[interdits.marges]\nlibelle = "Marges"', "utf-8")
    lire()
    (retouche,) = evenements("politique")
    assert retouche.fichier == "sources/ventes/catalogue.toml"
    assert (retouche.avant, retouche.apres) == ({}, {"interdits.marges.libelle": "Marges"})


def test_le_mot_de_passe_d_une_source_n_entre_pas_dans_la_base(dossier, regler):
    lire()
    regler('[sources.paie]\nbase = "postgresql://paie:ornithorynque@127.0.0.1/paie"')
    lire()
    assert "127.0.0.1/paie" in evenements("politique")[0].apres["sources.paie.base"]
    gardee = reglages.configuration_du(datetime.now(UTC))
    assert "ornithorynque" not in f"{evenements('politique')}{gardee.sources['paie']}"


def test_ce_que_vigie_ecrit_ne_passe_pas_pour_une_retouche_ni_ne_la_couvre(dossier, regler):
    lire()
    regler("[limites]\nappels_outils = 3")
    avant = politiques.regles_de(configuration(), "ventes")
    apres = avant.model_copy(update={"colonnes_masquees": ["clients.email"]})
    politiques.modifier_source(Contexte(utilisateur_local(), "ventes"), avant, apres)
    lire()
    retouche, changement = evenements("politique")
    assert (retouche.apres, retouche.assouplissements) == ({"limites.appels_outils": 3}, ())
    assert changement.action == "politique"
    assert [a["objet"] for a in changement.assouplissements] == ["clients.nom (ventes)"]


@pytest.mark.parametrize(
    ("avant", "apres", "natures"),
    [
        ('tables = ["clients",', 'tables = ["salaires", "clients",', ["table"]),
        ('"clients.nom", ', "", ["masque"]),
        ("region = 'Bretagne'", "region <> ''", ["filtre"]),
        ('titre = "Analyste Bretagne"', 'droits = ["analyser", "auditer"]', ["droit"]),
        ('titre = "Analyste Bretagne"', 'groupes = ["tous"]', ["groupe"]),
        ("[sources.ventes]", "[audit]\nretention_jours = 1\n[sources.ventes]", ["conservation"]),
        ('"clients.nom", ', '"clients.nom", "clients.ville", ', []),
        ('"produits", ', "", []),
        ("[sources.ventes]", '[roles.neuf]\ngroupes = ["g"]\n[sources.ventes]', []),
    ],
)
def test_un_assouplissement_est_nomme(dossier, avant, apres, natures):
    reglages.constater()
    remplacer(dossier / "vigie.toml", avant, apres)
    reglages.constater()
    assert [a["nature"] for a in evenements("politique")[0].assouplissements] == natures


def ouvrir_un_ticket(resume):
    ou, adresse = contexte(), "alice@example.com"
    projet = tickets.proposer(ou, adresse, resume, textes_saisis=[adresse], trace_liee="")
    return tickets.confirmer(ou.utilisateur, projet.id)


def test_conversations_et_tickets_ont_leur_propre_duree(magasin, regler, monkeypatch):
    moi, maintenant = utilisateur_local(), time.time()
    with monkeypatch.context() as passe:
        passe.setattr(time, "time", lambda: maintenant - 40 * 24 * 3600)
        demander("nombre de clients")
        reprise = demander("nombre de produits")[1]["conversation"]
        suivi = ouvrir_un_ticket("Suivi")
        ouvrir_un_ticket("Oublié")
    demander("nombre de commandes", conversation=reprise)
    tickets.repondre(AUDITEUR, suivi.id, "En cours.")

    regler("[audit]\nretention_jours = 30")
    assert conservation.purger(moi) == {"evenements": 0}
    regler("retention_conversations_jours = 30\nretention_tickets_jours = 30")
    assert conservation.purger(moi) == {"conversations": 1, "tickets": 1, "evenements": 0}
    (restante,) = conversations.lister(moi)
    assert (restante.id, len(conversations.tours(restante))) == (reprise, 2)
    ouvrir_un_ticket("Nouveau")
    assert [t.numero for t in tickets.lister(AUDITEUR, tous=True)] == ["T-0003", "T-0001"]
    assert [(p.objet, p.nombre) for p in evenements("conservation")] == [
        ("conversations", 1),
        ("tickets", 1),
    ]
    assert integrite.verifier().evenements

"""Asks the real agent, with a scripted server in the place of its model."""

import asyncio
from contextlib import ExitStack

import pytest

import agent
from audit.consultation import recherche
from tests.outillage.faux_gemini import FauxGemini, call


def demander(question, **options):
    return asyncio.run(agent.demander(question, **options))


def sql(requete):
    return call("executer_sql", requete=requete)


def evenements(type_, trace=None):
    entrees = recherche.parcourir(recherche.FiltreDuJournal(types=(type_,)))
    return [entree.evenement for entree in entrees if trace in (None, entree.trace)]


@pytest.fixture
def gemini(dossier, monkeypatch):
    """Call it with the model's replies; the real Gemini client then talks to that server."""
    with ExitStack() as serveurs:

        def scripter(*script):
            serveur = serveurs.enter_context(FauxGemini(script))
            for nom, valeur in serveur.env.items():
                monkeypatch.setenv(nom, valeur)
            monkeypatch.setattr("agent.modeles.surveillance.PREMIERE_ATTENTE_S", 0.01)
            return serveur

        yield scripter


@pytest.fixture
def regler(dossier):
    """Appends TOML to this test's `vigie.toml`."""

    def ajouter(toml):
        with (dossier / "vigie.toml").open("a", encoding="utf-8") as fichier:
            fichier.write(f"\n{toml}\n")

    return ajouter

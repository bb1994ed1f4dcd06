"""The size of what a model is sent: instruction, tool declarations and messages.

Gemini's tokenizer is not public, so tokens are counted with XLM-RoBERTa's, downloaded once. It is
also a multilingual SentencePiece model of about 250,000 pieces.
"""

import asyncio
import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from tokenizers import Tokenizer

from agent import demander
from benchmarks.mesure import Mesure
from data.configuration import fichier_configuration
from tests.outillage.faux_gemini import FauxGemini, call, text

TOURS = 30
REQUETE = """SELECT c.region, ROUND(SUM(l.quantite * l.prix_unitaire), 2) AS chiffre_affaires
FROM lignes_commande l JOIN commandes o ON o.id = l.commande_id
JOIN clients c ON c.id = o.client_id WHERE o.statut = 'livree' GROUP BY 1 ORDER BY 2 DESC"""
REPONSE = "**Réponse** Les régions sont classées de la plus forte à la plus faible. " * 3


def _entrepot() -> None:
    """500 tables of 20 columns, each with a foreign key."""
    fichier = fichier_configuration()
    noms = [f"commandes_filiale_{rang}" for rang in range(500)]
    colonnes = ", ".join(f"montant_ht_{rang} DECIMAL(12, 2)" for rang in range(18))
    with closing(sqlite3.connect(fichier.with_name("entrepot.db"))) as base:
        for nom in noms:
            cles = f"id INTEGER PRIMARY KEY, parent INTEGER REFERENCES {noms[0]} (id)"
            base.execute(f"CREATE TABLE {nom} ({cles}, {colonnes})")
    with fichier.open("a", encoding="utf-8") as reglages:
        reglages.write(f'\n[sources.entrepot]\nbase = "entrepot.db"\ntables = {json.dumps(noms)}\n')


async def _converser() -> None:
    conversation = None
    for _ in range(TOURS):
        _, etat = await demander("Chiffre d'affaires par région ?", conversation=conversation)
        assert etat["statut"] == "repondu", etat
        conversation = etat["conversation"]
    _entrepot()
    await demander("Montant HT des commandes de chaque filiale ?", source="entrepot")


def mesurer() -> Iterable[Mesure]:
    decoupeur = Tokenizer.from_pretrained("FacebookAI/xlm-roberta-base").compile()

    def jetons(corps: dict[str, Any]) -> int:
        outils = json.dumps(corps["tools"], ensure_ascii=False, separators=(",", ":"))
        messages = (corps["systemInstruction"], *corps["contents"])
        textes = [part["text"] for message in messages for part in message["parts"]]
        return len(decoupeur.encode("\n".join([outils, *textes])).ids)

    script = [call("executer_sql", requete=REQUETE), text(REPONSE)] * TOURS + [text("Laquelle ?")]
    with FauxGemini(script) as serveur:
        os.environ.update(serveur.env, MODEL="")
        asyncio.run(_converser())
    *demo, entrepot = (jetons(requete.body) for requete in serveur.requests[::2])
    yield Mesure("Prompt on the demo", demo[0], "tokens", 3000)
    yield Mesure("Prompt at the 30th turn against the 3rd", demo[-1], "tokens", 2, demo[2])
    yield Mesure("Prompt on 500 tables", entrepot, "tokens", 8000)

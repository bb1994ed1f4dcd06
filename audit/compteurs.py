"""Running totals by quarter-hour, user and source, so that no chart or quota reads the events.

They are a pure function of the events: verification computes them again. Changing what an
existing event counts for therefore needs a migration.
"""

import operator
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from audit.index import mots
from audit.tables import Compteur, Ligne, Totaux

QUART_US = 15 * 60 * 1_000_000
MESURES = (
    "question",
    "question_refusee",
    "question_sans_reponse",
    "requete",
    "refus",
    "retenue",
    "masque_projete",
    "masque_tente",
    "modele",
    "service",
    "export",
    "avis",
)
_UN = Totaux(nombre=1)
_LONGUEUR_CLE = 200
_COLONNES = Compteur._fields + Totaux._fields
_AJOUT = sa.text(
    f"INSERT INTO compteurs ({', '.join(_COLONNES)}) VALUES (:{', :'.join(_COLONNES)}) "
    f"ON CONFLICT ({', '.join(Compteur._fields)}) DO UPDATE SET "
    + ", ".join(f"{nom} = compteurs.{nom} + excluded.{nom}" for nom in Totaux._fields)
)

Cumul = dict[Compteur, Totaux]


def _sujet(reponse: dict[str, Any]) -> str:
    """Questions that stumbled on the same words, or else that use the same words, go together."""
    texte = " ".join(reponse["mots_incompris"]) or reponse["question"]
    return f"{reponse['code']}|{' '.join(sorted(mots(texte)))}"


def _appel_de_modele(appel: dict[str, Any]) -> Totaux:
    jetons = {nom: appel[nom] for nom in Totaux._fields if nom.startswith("jetons_")}
    return Totaux(
        nombre=1,
        nano_euros=round((appel["cout"] or 0) * 1e9),
        sans_prix=int(appel["cout"] is None and any(jetons.values())),
        lignes=appel["lignes_envoyees"],
        **jetons,
    )


def _faits(ligne: Ligne, contenu: dict[str, Any]) -> Iterator[tuple[str, str, Totaux]]:
    match ligne.type:
        case "question":
            yield "question", "", _UN
        case "reponse" if contenu["statut"] == "refus":
            yield "question_refusee", "", _UN
        case "reponse" if contenu["statut"] == "abstention":
            yield "question_sans_reponse", _sujet(contenu), _UN
        case "requete" | "refus":
            refus = ligne.type == "refus"
            yield ligne.type, contenu["code"] if refus else "", _UN
            masque = "masque_tente" if refus else "masque_projete"
            yield from ((masque, colonne, _UN) for colonne in contenu["colonnes_masquees"])
        case "reponse_retenue" if contenu["definitive"]:
            yield "retenue", contenu["code"], _UN
        case "appel_modele":
            yield "modele", ligne.modele, _appel_de_modele(contenu)
        case "appel_service":
            duree = Totaux(nombre=1, microsecondes=round((contenu["duree_ms"] or 0) * 1000))
            yield "service", f"{contenu['point']}|{contenu['issue']}", duree
        case "export":
            yield "export", contenu["objet"], Totaux(nombre=1, lignes=contenu["lignes"])
        case "avis":
            yield "avis", "positif" if contenu["positif"] else "negatif", _UN


def cumuler(cumul: Cumul, ligne: Ligne, contenu: dict[str, Any]) -> None:
    quart = ligne.instant // QUART_US
    for mesure, cle, totaux in _faits(ligne, contenu):
        compteur = Compteur(mesure, quart, ligne.utilisateur, ligne.source, cle[:_LONGUEUR_CLE])
        if deja := cumul.get(compteur):
            totaux = Totaux._make(map(operator.add, deja, totaux))
        cumul[compteur] = totaux


def enregistrer(connexion: sa.Connection, cumul: Cumul) -> None:
    if cumul:
        lignes = [dict(zip(_COLONNES, c + totaux, strict=True)) for c, totaux in cumul.items()]
        connexion.execute(_AJOUT, lignes)

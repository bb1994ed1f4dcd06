"""Running totals by quarter-hour, user and source, so that no chart or quota reads the events.

They are a pure function of the events: verification computes them again. Changing what an
existing event counts for therefore needs a migration.
"""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from audit.journal import releve_de_lecture, stockage
from audit.journal.index import sujet
from audit.journal.tables import COMPTEURS, Compteur, Cumuls, EvenementStocke

QUART_US = 15 * 60 * 1_000_000
MESURES = (
    "question",
    "question_refusee",
    "question_sans_reponse",
    "requete_manuelle",
    "refus",
    "retenue",
    "masque_projete",
    "masque_tente",
    "modele",
    "service",
    "export",
    "avis",
    "connexion",
    "table_refusee",
    *releve_de_lecture.MESURES,
)
_UN = Cumuls(nombre=1)
_LONGUEUR_CLE = 200
_COLONNES = Compteur._fields + Cumuls._fields
_AJOUT = sa.text(
    f"INSERT INTO compteurs ({', '.join(_COLONNES)}) VALUES (:{', :'.join(_COLONNES)}) "
    f"ON CONFLICT ({', '.join(Compteur._fields)}) DO UPDATE SET "
    + ", ".join(f"{nom} = compteurs.{nom} + excluded.{nom}" for nom in Cumuls._fields)
)

Cumul = dict[Compteur, Cumuls]


def _appel_de_modele(appel: dict[str, Any]) -> Cumuls:
    jetons = {nom: appel[nom] for nom in Cumuls._fields if nom.startswith("jetons_")}
    return Cumuls(
        nombre=1,
        nano_euros=round((appel["cout"] or 0) * 1e9),
        sans_prix=int(appel["cout"] is None and any(jetons.values())),
        lignes=appel["lignes_envoyees"],
        **jetons,
    )


def _acces(type_: str, contenu: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if type_ == "refus":
        yield "refus", contenu["code"]
        yield from (("masque_tente", nom) for nom in contenu["colonnes_masquees"])
        yield from (("table_refusee", nom) for nom in contenu["tables"])
    else:
        yield from (("masque_projete", nom) for nom in contenu["colonnes_masquees"])
        if contenu["origine"] == "analyste":
            yield "requete_manuelle", ""


def _faits(ligne: EvenementStocke, contenu: dict[str, Any]) -> Iterator[tuple[str, str, Cumuls]]:
    match ligne.type:
        case "question" | "connexion":
            yield ligne.type, "", _UN
        case "reponse" if contenu["statut"] == "refus":
            yield "question_refusee", "", _UN
        case "reponse" if contenu["statut"] == "abstention":
            yield "question_sans_reponse", sujet(contenu), _UN
        case "requete" | "refus":
            yield from ((mesure, cle, _UN) for mesure, cle in _acces(ligne.type, contenu))
        case "reponse_retenue" if contenu["definitive"]:
            yield "retenue", contenu["code"], _UN
        case "appel_modele":
            yield "modele", ligne.modele, _appel_de_modele(contenu)
        case "appel_service":
            duree = Cumuls(nombre=1, microsecondes=round((contenu["duree_ms"] or 0) * 1000))
            yield "service", f"{contenu['point']}|{contenu['issue']}", duree
        case "export":
            yield "export", contenu["objet"], Cumuls(nombre=1, lignes=contenu["lignes"])
        case "avis":
            yield "avis", "positif" if contenu["positif"] else "negatif", _UN


def _lectures(ligne: EvenementStocke, contenu: dict[str, Any]) -> Iterator[tuple[str, str, Cumuls]]:
    for resultat in releve_de_lecture.resultats(contenu):
        if mesures := releve_de_lecture.lignes(ligne.type, resultat):
            for cle in releve_de_lecture.cles(releve_de_lecture.objets(resultat)):
                yield from ((m, cle, Cumuls(nombre=1, lignes=n)) for m, n in mesures.items())


def cumuler(cumul: Cumul, ligne: EvenementStocke, contenu: dict[str, Any]) -> None:
    quart = ligne.instant // QUART_US
    faits = [
        (mesure, cle[:_LONGUEUR_CLE], totaux) for mesure, cle, totaux in _faits(ligne, contenu)
    ]
    for mesure, cle, totaux in [*faits, *_lectures(ligne, contenu)]:
        compteur = Compteur(mesure, quart, ligne.utilisateur, ligne.source, cle)
        if deja := cumul.get(compteur):
            totaux = deja.plus(totaux)
        cumul[compteur] = totaux


def enregistrer(connexion: sa.Connection, cumul: Cumul) -> None:
    if cumul:
        lignes = [dict(zip(_COLONNES, c + totaux, strict=True)) for c, totaux in cumul.items()]
        stockage.executer(connexion, _AJOUT, *lignes)


def corriger(
    connexion: sa.Connection, ligne: EvenementStocke, avant: dict[str, Any], apres: dict[str, Any]
) -> None:
    """For an event whose content was erased in part."""
    cumul: Cumul = {}
    cumuler(cumul, ligne, avant)
    cumul = {compteur: Cumuls._make(-n for n in totaux) for compteur, totaux in cumul.items()}
    cumuler(cumul, ligne, apres)
    cumul = {compteur: totaux for compteur, totaux in cumul.items() if any(totaux)}
    enregistrer(connexion, cumul)
    for compteur in cumul:
        connexion.execute(COMPTEURS.delete().filter_by(nombre=0, **compteur._asdict()))

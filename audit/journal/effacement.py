"""Erases a text from events. Each keeps its seal, and the erasure vouches for what is left."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import chaine, compteurs, index, integrite, journal, tables
from audit.journal.evenements import CHAMPS_LIBRES
from audit.journal.gomme import Gomme
from audit.journal.tables import EVENEMENTS, EvenementStocke

_EXEMPLES, _HISTOIRES_PAR_LOT = 5, 100


@dataclass
class TexteTrouve:
    # The stories that hold the text, and in how many events.
    traces: dict[str, int] = field(default_factory=dict)
    # Events that will still hold it, in a user's id, a table's name or a rule.
    conserves: int = 0
    dernier: int = 0
    exemples: list[str] = field(default_factory=list)


def _contenu(ligne: EvenementStocke) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its erasable fields, and all of them."""
    try:
        contenu = {**json.loads(ligne.contenu)}
    except (ValueError, TypeError):
        raise integrite.JournalAltere("modifie", ligne.id) from None
    return {nom: valeur for nom, valeur in contenu.items() if nom in CHAMPS_LIBRES}, contenu


def relever(gomme: Gomme, depuis: int = 0) -> TexteTrouve:
    """Reads every event after `depuis`: the search index leaves some texts out."""
    releve = TexteTrouve(dernier=depuis)
    for ligne in recherche.parcourir_lignes(FiltreDuJournal(), apres=depuis):
        releve.dernier = ligne.id
        if gomme.peut_figurer(str(ligne.contenu), str(ligne.utilisateur)):
            effacables, contenu = _contenu(ligne)
            if gomme.figure(effacables):
                _citer(releve, gomme, effacables)
                releve.traces[ligne.trace] = releve.traces.get(ligne.trace, 0) + 1
            gardes = [v for nom, v in contenu.items() if nom not in effacables]
            releve.conserves += gomme.figure([ligne.utilisateur, gardes])
    return releve


def _citer(releve: TexteTrouve, gomme: Gomme, effacables: dict[str, Any]) -> None:
    for texte in effacables.values() if len(releve.exemples) < _EXEMPLES else ():
        if isinstance(texte, str) and gomme.figure(texte) and texte[:300] not in releve.exemples:
            releve.exemples.append(texte[:300])
            return


def effacer(gomme: Gomme, traces: Collection[str]) -> dict[str, str]:
    """Returns the new seals, which the enclosing transaction must log."""
    sceaux = {}
    with tables.ecriture() as connexion:
        histoires = sa.select(EVENEMENTS).where(EVENEMENTS.c.trace.in_(traces)).order_by("id")
        lignes = list(map(EvenementStocke._make, connexion.execute(histoires)))
        # Or an erasure would vouch for someone's tampering.
        for ancienne in list(integrite.authentifier(lignes)):
            if (nouvelle := _reecrire(connexion, gomme, ancienne)) != ancienne:
                sceaux[str(nouvelle.id)] = chaine.sceau_d_effacement(chaine.cle(), nouvelle)
    return sceaux


def _reecrire(connexion: sa.Connection, gomme: Gomme, ancienne: EvenementStocke) -> EvenementStocke:
    effacables, avant = _contenu(ancienne)
    apres = avant | gomme.effacer(effacables)
    # An answer is indexed under the words of its question's steps too.
    if apres == avant and ancienne.type != "reponse":
        return ancienne
    termes = index.termes(ancienne.type, ancienne.utilisateur, ancienne.source, apres)
    brouillon = journal.EvenementEnAttente(ancienne._replace(termes=""), apres).avec(termes)
    if ancienne.type == "reponse":
        brouillon = journal.conclure(connexion, brouillon, ())
    nouvelle = brouillon.ligne
    index.indexer(connexion, [ancienne], retirer=True)
    reecriture = EVENEMENTS.update().where(EVENEMENTS.c.id == ancienne.id)
    connexion.execute(reecriture.values(contenu=nouvelle.contenu, termes=nouvelle.termes))
    index.indexer(connexion, [nouvelle])
    compteurs.corriger(connexion, ancienne, avant, brouillon.contenu)
    return nouvelle


def lots(traces: Collection[str], taille: int = 0) -> Iterator[list[str]]:
    """Questions wait while a batch holds the write lock."""
    restantes, taille = list(traces), taille or _HISTOIRES_PAR_LOT
    for debut in range(0, len(restantes), taille):
        yield restantes[debut : debut + taille]

"""Erases a text from all that the store keeps: the log, and whatever analysts have kept."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from agent import lecons
from agent.atelier import conversations, favoris, tickets
from agent.question.tour import Tour
from agent.tableaux import depot as tableaux
from audit import porte
from audit.contexte import Contexte
from audit.journal import effacement, journal, retention, stockage, tables
from audit.journal.evenements import TexteEfface
from audit.journal.gomme import Gomme
from audit.journal.restauration import exiger_un_motif
from data.erreurs import ErreurVigie
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur

_TOUR_INTACT = {
    "trace", "conversation", "instant", "aujourdhui", "langue", "modele", "politique", "statut",
    "code", "proposition_ticket", "dialecte", "tables", "colonnes_masquees", "colonnes_lues",
}  # fmt: skip
_TUILE_INTACTE = {
    "id", "genre", "affichage", "forme", "regle", "posee_le", "auteur", "politique",
}  # fmt: skip
_SCEAUX_PAR_EVENEMENT = 1000


@dataclass(frozen=True)
class _Depot:
    """A table, what it is counted under, the columns that name a row, and those that hold text."""

    objet: str
    ouvrir: Callable[[], AbstractContextManager[sa.Connection]]
    nom: str
    cle: tuple[str, ...]
    textes: tuple[str, ...]
    json: tuple[str, ...] = ()
    # The keys of that JSON which Vigie wrote, and needs.
    intacts: Collection[str] = ()
    # Without the text, a row would mean nothing: it goes whole.
    jetable: bool = False

    @property
    def table(self) -> sa.TableClause:
        return sa.table(self.nom, *map(sa.column, {*self.cle, *self.textes, *self.json}))


_DEPOTS = (
    _Depot("conversations", conversations.transaction, "conversations", ("id",), ("titre", "mots")),
    _Depot(
        "conversations",
        conversations.transaction,
        "tours",
        ("conversation", "trace"),
        ("mots",),
        ("contenu", "resultat"),
        _TOUR_INTACT,
    ),
    _Depot(
        "favoris",
        favoris.transaction,
        "favoris",
        ("trace", "utilisateur", "role"),
        ("question", "requete", "demande"),
    ),
    _Depot("tickets", tickets.transaction, "tickets", ("id",), ("email", "resume", "reponse")),
    _Depot("tickets", tickets.transaction, "propositions", ("id",), ("email", "resume")),
    _Depot("tableaux", tableaux.transaction, "tableaux", ("id",), ("titre",)),
    _Depot(
        "tableaux",
        tableaux.transaction,
        "tuiles",
        ("tableau", "id"),
        (),
        ("contenu",),
        _TUILE_INTACTE,
    ),
    _Depot(
        "lecons",
        lecons.transaction,
        "lecons",
        ("cle", "source", "utilisateur"),
        ("cle", "mot"),
        jetable=True,
    ),
)


@dataclass(frozen=True)
class Occurrences:
    """How many of each kind hold the text."""

    nombres: dict[str, int]
    # Events that keep it, since it says who did what.
    conserves: int
    # A few passages of the log, for a preview.
    exemples: list[str]

    def __str__(self) -> str:
        texte = _(
            "Événements : {evenements}. Conversations : {conversations}. "
            "Questions enregistrées : {favoris}. Tickets : {tickets}. "
            "Tableaux de bord : {tableaux}. Choix retenus : {lecons}."
        ).format(**self.nombres)
        garde = _(
            "Événements qui le gardent, car il y nomme un utilisateur, une table ou une règle : "
            "{nombre}."
        )
        return f"{texte} {garde.format(nombre=self.conserves)}" if self.conserves else texte


def hors_d_atteinte() -> str:
    """Said before and after every erasure."""
    return _(
        "Vigie n'atteint pas ces copies, à traiter vous-même : ce qui a recueilli la sortie du "
        "serveur, où chaque événement est écrit en JSON (terminal, journaux de Docker ou de "
        "systemd, collecteur) ; les sauvegardes et le journal de transactions de PostgreSQL ; les "
        "fichiers exportés ; vos sources et vos réglages ; ce qu'un modèle ou un service a reçu."
    )


def apercu(administrateur: Utilisateur, texte: str) -> Occurrences:
    porte.exiger(Contexte(administrateur), "administrer")
    gomme = Gomme(texte)
    return _bilan(effacement.relever(gomme), _porteuses(gomme))


def effacer(administrateur: Utilisateur, texte: str, motif: str) -> Occurrences:
    """Interrupted, it leaves a log that verifies, and can be run again."""
    contexte = Contexte(administrateur)
    porte.exiger(contexte, "administrer")
    gomme = Gomme(texte)
    motif = gomme.effacer(exiger_un_motif(motif))
    releve, porteuses = effacement.relever(gomme), _porteuses(gomme)
    *premiers, dernier = [*effacement.lots(releve.traces)] or [[]]
    for lot in premiers:
        with tables.ecriture():
            _inscrire(contexte, motif, effacement.effacer(gomme, lot), {})
    bilan = _bilan(releve, porteuses)
    with tables.ecriture():
        for depot, cle in porteuses:
            _reecrire(gomme, depot, cle)
        entre_temps = effacement.relever(gomme, releve.dernier).traces
        sceaux = effacement.effacer(gomme, {*dernier, *entre_temps})
        _inscrire(contexte, motif, sceaux, bilan.nombres)
    retention.compacter_l_index()
    stockage.compacter(["evenements", "compteurs", *(depot.nom for depot in _DEPOTS)])
    return bilan


def _inscrire(
    contexte: Contexte, motif: str, sceaux: dict[str, str], nombres: dict[str, int]
) -> None:
    lots = [*effacement.lots(sceaux, _SCEAUX_PAR_EVENEMENT)] or [[]]
    for lot in lots:
        partie = {numero: sceaux[numero] for numero in lot}
        total = nombres if lot is lots[-1] else {}
        journal.inscrire(contexte, TexteEfface(motif=motif, nombres=total, sceaux=partie))


_Porteuse = tuple[_Depot, tuple[str, ...]]


def _bilan(releve: effacement.TexteTrouve, porteuses: list[_Porteuse]) -> Occurrences:
    nombres = {"evenements": sum(releve.traces.values())}
    for objet in dict.fromkeys(depot.objet for depot in _DEPOTS):
        nombres[objet] = len({cle[0] for depot, cle in porteuses if depot.objet == objet})
    return Occurrences(nombres, releve.conserves, releve.exemples)


def _valeurs(depot: _Depot, ligne: sa.RowMapping) -> dict[str, Any]:
    textes = {nom: ligne[nom] for nom in depot.textes}
    return textes | {nom: json.loads(ligne[nom]) for nom in depot.json}


def _porteuses(gomme: Gomme) -> list[_Porteuse]:
    return [(depot, cle) for depot in _DEPOTS for cle in _cles(gomme, depot)]


def _cles(gomme: Gomme, depot: _Depot) -> Iterator[tuple[str, ...]]:
    toutes = sa.select(depot.table).execution_options(yield_per=50)
    with depot.ouvrir() as connexion, connexion.execute(toutes) as lignes:
        for ligne in lignes.mappings():
            if gomme.peut_figurer(*ligne.values()) and gomme.figure(
                _valeurs(depot, ligne), depot.intacts
            ):
                yield tuple(ligne[nom] for nom in depot.cle)


def _reecrire(gomme: Gomme, depot: _Depot, cle: tuple[str, ...]) -> None:
    table = depot.table
    sienne = [table.c[nom] == valeur for nom, valeur in zip(depot.cle, cle, strict=True)]
    with depot.ouvrir() as connexion:
        if depot.jetable:
            connexion.execute(table.delete().where(*sienne))
        for ligne in connexion.execute(sa.select(table).where(*sienne)).mappings().all():
            avant = _valeurs(depot, ligne)
            apres = gomme.effacer(avant, depot.intacts)
            if depot.nom == "tours":
                _raccommoder(avant["contenu"], apres["contenu"])
            apres |= {nom: json.dumps(apres[nom], ensure_ascii=False) for nom in depot.json}
            connexion.execute(table.update().where(*sienne).values(apres))


def _raccommoder(avant: dict[str, Any], tour: dict[str, Any]) -> None:
    if tour["reponse"] != avant["reponse"]:
        tour["provenances"] = []  # They are positions in that text.
    try:
        Tour.model_validate(tour)
    except ValidationError:
        raise ErreurVigie(
            "texte_invalide",
            _("Ce texte est aussi un mot dont Vigie se sert pour ranger ses conversations."),
            _("Donnez un nom entier, tel que « Camille Durand »."),
        ) from None

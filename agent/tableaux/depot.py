"""Stored boards: who may open one, and each change, which is logged with it.

A board has one source, and does not exist for a role that cannot read that source. A change names
one tile and checks the rights again, so that two people at work undo nothing of each other's.
"""

import json
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, get_args

import sqlalchemy as sa
from pydantic import ValidationError

from agent.question.question import assainir
from agent.tableaux import demonstration
from agent.tableaux.tuile import Acces, Partage, Tableau, Tuile, identifiant
from audit import porte
from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.evenements import DonneesPurgees, TableauUtilise
from data.configuration import configuration
from data.erreurs import ErreurVigie, Refus
from data.formats import formater_nombre
from data.langue import LANGUES, _, en_langue
from data.sources import noms_des_sources, source
from data.texte import plier
from garde_fous.acces.utilisateur import SYSTEME, Utilisateur

TITRE_MAX, COMMENTAIRE_MAX = 120, 4000
TUILES_MAX, TABLEAUX_MAX = 40, 200
_JOUR_S = 24 * 3600

_TABLEAUX = sa.table(
    "tableaux", *map(sa.column, ("id", "source", "titre", "proprietaire", "partages", "utilise"))
)
_TUILES = sa.table("tuiles", *map(sa.column, ("tableau", "id", "rang", "contenu")))


def _installer_la_demo(connexion: sa.Connection) -> None:
    """As a migration it runs once: deleted, the board stays so."""
    if demo := demonstration.tableau():
        _inserer(connexion, demo)
        _ajouter(connexion, demo.id, demo.tuiles)


MIGRATIONS = (
    """CREATE TABLE tableaux (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, titre TEXT NOT NULL, proprietaire TEXT NOT NULL,
        partages TEXT NOT NULL, utilise DOUBLE PRECISION NOT NULL)""",
    """CREATE TABLE tuiles (
        tableau TEXT NOT NULL, id TEXT NOT NULL, rang INTEGER NOT NULL, contenu TEXT NOT NULL,
        PRIMARY KEY (tableau, id))""",
    _installer_la_demo,
)


def transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("tableaux", MIGRATIONS, ecriture=ecriture)


def _vu_par(utilisateur: Utilisateur, ligne: sa.Row[Any], *, tous: bool = False) -> Tableau | None:
    if ligne.source not in noms_des_sources(utilisateur.role):
        return None
    partages: dict[str, Partage] = json.loads(ligne.partages)
    acces: Acces | None = partages.get(utilisateur.role)
    # Or a shared board whose owner has left could never be taken down.
    commun = partages or tous or ligne.proprietaire == SYSTEME.id
    administre = commun and utilisateur.peut("administrer")
    if ligne.proprietaire == utilisateur.id or administre:
        acces = "gerer"
    titre = _(ligne.titre) if ligne.proprietaire == SYSTEME.id else ligne.titre
    return acces and Tableau(ligne.id, ligne.source, titre, ligne.proprietaire, partages, acces)


def lister(utilisateur: Utilisateur, *, tous: bool = False) -> list[Tableau]:
    """Without their tiles. With `tous`, an administrator also gets those that nobody shared."""
    utilisateur.exiger("analyser")
    with transaction() as connexion:
        lignes = connexion.execute(sa.select(_TABLEAUX)).all()
    vus = (_vu_par(utilisateur, ligne, tous=tous) for ligne in lignes)
    return sorted(filter(None, vus), key=lambda tableau: (plier(tableau.titre), tableau.id))


def derniers_utilises(utilisateur: Utilisateur) -> list[str]:
    """The ids of their own boards, the last one used first."""
    ids = sa.select(_TABLEAUX.c.id).where(_TABLEAUX.c.proprietaire == utilisateur.id)
    with transaction() as connexion:
        return list(connexion.scalars(ids.order_by(_TABLEAUX.c.utilise.desc())))


def ouvrir(utilisateur: Utilisateur, id_: str, *, tous: bool = False) -> Tableau:
    """A board that is not theirs to open and an absent one get the same refusal."""
    utilisateur.exiger("analyser")
    with transaction() as connexion:
        sien = sa.select(_TABLEAUX).where(_TABLEAUX.c.id == assainir(id_))
        ligne = connexion.execute(sien).first()
        if not (ligne and (tableau := _vu_par(utilisateur, ligne, tous=tous))):
            raise Refus(
                "tableau_inconnu",
                _("Ce tableau de bord n'existe pas ou ne vous est pas ouvert."),
                _("Demandez à son auteur de le partager avec votre rôle."),
            )
        siennes = sa.select(_TUILES.c.id, _TUILES.c.contenu).where(_TUILES.c.tableau == tableau.id)
        tuiles = connexion.execute(siennes.order_by(_TUILES.c.rang)).all()
    return replace(tableau, tuiles=tuple(_relire(*tuile) for tuile in tuiles))


def _relire(id_: str, contenu: str) -> Tuile:
    try:
        tuile = Tuile.model_validate_json(contenu)
    except ValidationError:
        logging.getLogger(__name__).error("Unreadable tile %s", id_)
        return Tuile(id=id_, genre="indicateur")
    return demonstration.traduire(tuile) if tuile.auteur == SYSTEME.id else tuile


def trouver(utilisateur: Utilisateur, nom: str) -> Tableau:
    """For the command line: by id or title, one's own first. An administrator reaches any."""
    trouves: dict[str, Tableau] = {}
    for langue in LANGUES:  # The demo's board has a title in each.
        with en_langue(langue):
            connus = lister(utilisateur, tous=True)
        trouves |= {t.id: t for t in connus if plier(nom).strip() in (t.id, plier(t.titre))}
    trouves = {id_: t for id_, t in trouves.items() if t.proprietaire == utilisateur.id} or trouves
    if len(trouves) == 1:
        return ouvrir(utilisateur, next(iter(trouves)), tous=True)
    if trouves:
        raise Refus(
            "tableau_ambigu",
            _("Plusieurs tableaux de bord s'appellent « {nom} ».").format(nom=nom),
            _("Donnez l'identifiant de l'un d'eux : {noms}.").format(
                noms=", ".join(f"{t.id} ({t.proprietaire})" for t in trouves.values())
            ),
        )
    titres = [tableau.titre for tableau in lister(utilisateur, tous=True)]
    raise Refus(
        "tableau_inconnu",
        _("Aucun tableau de bord ne s'appelle « {nom} ».").format(nom=nom),
        _("Tableaux disponibles : {noms}.").format(noms=", ".join(titres[:30]) or _("aucun")),
    )


def creer(utilisateur: Utilisateur, nom_source: str, titre: str) -> Tableau:
    contexte = Contexte(utilisateur, source(nom_source, utilisateur.role).nom)
    porte.exiger(contexte, "analyser")
    with transaction(ecriture=True) as connexion:
        titre = _titre_libre(connexion, utilisateur.id, titre)
        siens = sa.select(sa.func.count()).where(_TABLEAUX.c.proprietaire == utilisateur.id)
        if (connexion.scalar(siens) or 0) >= TABLEAUX_MAX:
            message = _("Vous avez déjà {nombre} tableaux de bord.").format(nombre=TABLEAUX_MAX)
            raise ErreurVigie("trop_de_tableaux", message, _("Supprimez-en un."))
        tableau = Tableau(identifiant(), contexte.source, titre, utilisateur.id, {}, "gerer")
        _inserer(connexion, tableau)
        journal.inscrire(contexte, TableauUtilise(action="cree", objet=tableau.id, texte=titre))
    return tableau


def _inserer(connexion: sa.Connection, tableau: Tableau) -> None:
    champs = {nom: getattr(tableau, nom) for nom in ("id", "source", "titre", "proprietaire")}
    partages = json.dumps(tableau.partages)
    connexion.execute(_TABLEAUX.insert().values(**champs, partages=partages, utilise=time.time()))


def _titre_libre(connexion: sa.Connection, proprietaire: str, titre: str, sauf: str = "") -> str:
    if not (titre := " ".join(_borner(titre, TITRE_MAX).split())):
        raise ErreurVigie("titre_vide", _("Le titre est vide."), _("Écrivez quelques mots."))
    colonnes = _TABLEAUX.c
    siens = sa.select(colonnes.titre).where(
        colonnes.proprietaire == proprietaire, colonnes.id != sauf
    )
    if plier(titre) in map(plier, connexion.scalars(siens).all()):
        raise ErreurVigie(
            "titre_pris",
            _("Vous avez déjà un tableau de bord nommé « {titre} ».").format(titre=titre),
            _("Choisissez un autre titre."),
        )
    return titre


def _borner(texte: str, longueur: int) -> str:
    if len(texte) > longueur:
        message = _("Ce texte dépasse {nombre} caractères.").format(
            nombre=formater_nombre(longueur)
        )
        raise ErreurVigie("texte_trop_long", message, _("Raccourcissez-le."))
    return assainir(texte)


@contextmanager
def _changement(
    utilisateur: Utilisateur, id_: str, acces: Acces, action: Any, **details: object
) -> Iterator[tuple[sa.Connection, Tableau]]:
    """Gives the board as it is now, under the write lock."""
    try:
        with transaction(ecriture=True) as connexion:
            tableau = ouvrir(utilisateur, id_)
            if get_args(Acces).index(tableau.acces) < get_args(Acces).index(acces):
                raise Refus(
                    "acces_refuse",
                    _("Vous ne pouvez pas faire ce changement dans ce tableau de bord."),
                    _("Demandez-le à {qui}.").format(qui=tableau.proprietaire),
                )
            _regler(connexion, id_, utilise=time.time())
            yield connexion, tableau
            fait = TableauUtilise(action=action, objet=id_, texte=tableau.titre, details=details)
            journal.inscrire(Contexte(utilisateur, tableau.source), fait)
    except Refus as refus:
        porte.refuser(Contexte(utilisateur), refus)


def _regler(connexion: sa.Connection, id_: str, **valeurs: object) -> None:
    connexion.execute(_TABLEAUX.update().where(_TABLEAUX.c.id == id_).values(valeurs))


def _depasse() -> ErreurVigie:
    return ErreurVigie(
        "tableau_modifie",
        _("Quelqu'un a changé ou retiré cet élément entre-temps : sa version est gardée."),
        _("Copiez ce que vous avez écrit, puis rouvrez-le."),
    )


def renommer(utilisateur: Utilisateur, vu: Tableau, titre: str) -> None:
    with _changement(utilisateur, vu.id, "gerer", "modifie", titre=titre) as (connexion, tableau):
        if tableau.titre != vu.titre:
            raise _depasse()
        _regler(connexion, vu.id, titre=_titre_libre(connexion, tableau.proprietaire, titre, vu.id))


def roles_possibles(tableau: Tableau) -> list[str]:
    return [
        nom
        for nom, role in configuration().tous_les_roles.items()
        if "analyser" in role.droits and tableau.source in noms_des_sources(nom)
    ]


def partager(utilisateur: Utilisateur, vu: Tableau, partages: Mapping[str, Partage]) -> None:
    voulus = dict(partages)
    with _changement(utilisateur, vu.id, "gerer", "partage", roles=voulus) as (connexion, tableau):
        if tableau.partages != vu.partages:
            raise _depasse()
        if exclus := sorted(voulus.keys() - {*roles_possibles(tableau)}):
            raise ErreurVigie(
                "role_sans_source",
                _("Le rôle « {role} » ne peut pas lire cette source.").format(role=exclus[0]),
                _("Demandez ce droit à un administrateur."),
            )
        _regler(connexion, vu.id, partages=json.dumps(voulus))


def supprimer(utilisateur: Utilisateur, vu: Tableau) -> None:
    with _changement(utilisateur, vu.id, "gerer", "supprime") as (connexion, _tableau):
        _effacer(connexion, [vu.id])


def _effacer(connexion: sa.Connection, ids: Sequence[str]) -> None:
    connexion.execute(_TUILES.delete().where(_TUILES.c.tableau.in_(ids)))
    connexion.execute(_TABLEAUX.delete().where(_TABLEAUX.c.id.in_(ids)))


def _en_json(tuile: Tuile) -> str:
    textes = {mois: _borner(texte, COMMENTAIRE_MAX) for mois, texte in tuile.textes.items()}
    titre = " ".join(_borner(tuile.titre, TITRE_MAX).split())
    return tuile.avec(titre=titre, textes=textes).model_dump_json(exclude_defaults=True)


def _ajouter(connexion: sa.Connection, id_: str, tuiles: Sequence[Tuile]) -> None:
    dernier = sa.select(sa.func.max(_TUILES.c.rang)).where(_TUILES.c.tableau == id_)
    for rang, tuile in enumerate(tuiles, (connexion.scalar(dernier) or 0) + 1):
        ligne = {"tableau": id_, "id": tuile.id, "rang": rang, "contenu": _en_json(tuile)}
        connexion.execute(_TUILES.insert().values(ligne))


def _sienne(tableau: Tableau, tuile: Tuile) -> sa.ColumnElement[bool]:
    return (_TUILES.c.tableau == tableau.id) & (_TUILES.c.id == tuile.id)


def _nom(tuile: Tuile) -> str:
    """For the log, which keeps no comment: it may quote a result."""
    return tuile.question or tuile.titre or _("Commentaire")


def ajouter(utilisateur: Utilisateur, vu: Tableau, *tuiles: Tuile) -> None:
    """A tile that is already there, as after a double click, is not added again."""
    noms = [*map(_nom, tuiles)]
    with _changement(utilisateur, vu.id, "modifier", "modifie", ajout=noms) as (connexion, tableau):
        presentes = [tuile.avec(id="") for tuile in tableau.tuiles]
        signees = (tuile.avec(auteur=utilisateur.id) for tuile in tuiles)
        nouvelles = [tuile for tuile in signees if tuile.avec(id="") not in presentes]
        if len(presentes) + len(nouvelles) > TUILES_MAX:
            raise ErreurVigie(
                "trop_de_tuiles",
                _("Un tableau de bord compte au plus {nombre} tuiles.").format(nombre=TUILES_MAX),
                _("Retirez-en une, ou commencez un autre tableau."),
            )
        _ajouter(connexion, vu.id, nouvelles)


def remplacer(utilisateur: Utilisateur, vu: Tableau, avant: Tuile, apres: Tuile) -> None:
    """`avant` is the tile as the user saw it."""
    nom = _nom(apres)
    with _changement(utilisateur, vu.id, "modifier", "modifie", tuile=nom) as (connexion, tableau):
        if avant not in tableau.tuiles:
            raise _depasse()
        sienne = _TUILES.update().where(_sienne(vu, avant))
        connexion.execute(sienne.values(contenu=_en_json(apres)))


def retirer(utilisateur: Utilisateur, vu: Tableau, tuile: Tuile) -> None:
    nom = _nom(tuile)
    with _changement(utilisateur, vu.id, "modifier", "modifie", retrait=nom) as (
        connexion,
        tableau,
    ):
        if any(autre.id == tuile.id and autre != tuile for autre in tableau.tuiles):
            raise _depasse()
        connexion.execute(_TUILES.delete().where(_sienne(vu, tuile)))


def deplacer(utilisateur: Utilisateur, vu: Tableau, tuile: Tuile, place: int) -> None:
    """`place` counts from 0."""
    details = {"tuile": _nom(tuile), "place": place + 1}
    with _changement(utilisateur, vu.id, "modifier", "modifie", **details) as (connexion, tableau):
        ordre = [autre for autre in tableau.tuiles if autre.id != tuile.id]
        if len(ordre) == len(tableau.tuiles):
            raise _depasse()
        ordre.insert(max(place, 0), tuile)
        for rang, rangee in enumerate(ordre):
            connexion.execute(_TUILES.update().where(_sienne(vu, rangee)).values(rang=rang))


def noter_l_usage(tableau: Tableau) -> None:
    """A board that is still read is not purged. At most one write a day."""
    ancien = (_TABLEAUX.c.id == tableau.id) & (_TABLEAUX.c.utilise < time.time() - _JOUR_S)
    with transaction() as connexion:
        if not connexion.scalar(sa.select(_TABLEAUX.c.id).where(ancien)):
            return
    with transaction(ecriture=True) as connexion:
        _regler(connexion, tableau.id, utilise=time.time())


def purger(utilisateur: Utilisateur, limite: float, jours: int) -> int:
    """Deletes the boards that nobody opened or changed since `limite`, and says how many."""
    anciens = sa.select(_TABLEAUX.c.id).where(_TABLEAUX.c.utilise < limite - _JOUR_S)
    with transaction(ecriture=True) as connexion:
        if ids := connexion.scalars(anciens).all():
            purge = DonneesPurgees(objet="tableaux", nombre=len(ids), retention_jours=jours)
            journal.inscrire(Contexte(utilisateur), purge)
            _effacer(connexion, ids)
    return len(ids)

"""Checks the chain, and everything derived from it that the page reads: index and counters."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple, Self

import sqlalchemy as sa

from audit.journal import chaine, compteurs, index, stockage, tables, temoin
from audit.journal.compteurs import QUART_US
from audit.journal.tables import COMPTEURS, EVENEMENTS, Compteur, EvenementStocke
from data.erreurs import ErreurVigie
from data.formats import formater_nombre
from data.langue import N_, _, ngettext

Nature = Literal["modifie", "supprime", "deplace", "tronque", "reecrit", "cache", "totaux", "index"]

_MESSAGES: dict[Nature, str] = {
    "modifie": N_("L'événement n° {numero} a été modifié ou inséré."),
    "supprime": N_("L'événement n° {numero} a été supprimé."),
    "deplace": N_("L'événement n° {numero} a été déplacé."),
    "tronque": N_("La fin du journal a été coupée, à partir de l'événement n° {numero}."),
    "reecrit": N_("L'événement n° {numero} n'est pas celui du point de contrôle."),
    "cache": N_("L'index de recherche a été modifié pour l'événement n° {numero}."),
    "totaux": N_("Les totaux ne correspondent plus aux événements, à partir du n° {numero}."),
    "index": N_("Un index de la base ne correspond plus aux événements."),
}
# These bound the memory that a verification takes.
_TERMES_PAR_BLOC, _MOTS_PAR_BLOC, _COMPTEURS_PAR_BLOC = 600_000, 50_000, 10_000
_POSTES = sa.text(
    """SELECT value, (
        SELECT group_concat(rowid) FROM recherche
        WHERE recherche MATCH '"' || value || '"' AND rowid BETWEEN :premier AND :dernier
    ) FROM json_each(:termes)"""
)


class JournalAltere(ErreurVigie):
    """`numero` is the first event affected."""

    def __init__(self, nature: Nature, numero: int) -> None:
        conseil = _("Conservez cette base telle quelle et comparez-la à une sauvegarde.")
        if nature in ("tronque", "reecrit"):
            conseil += " " + _(
                "Si vous venez d'en restaurer une, déclarez-le : vigie audit restauration --motif …"
            )
        super().__init__("journal_altere", _(_MESSAGES[nature]).format(numero=numero), conseil)
        self.nature, self.numero = nature, numero


class PointDeControle(NamedTuple):
    """An event's number and seal. Kept elsewhere, it proves that the log once reached it."""

    numero: int
    sceau: str

    def __str__(self) -> str:
        return f"{self.numero}:{self.sceau}"

    @classmethod
    def lire(cls, texte: str) -> Self:
        if not (
            trouve := re.fullmatch(r"([1-9][0-9]{0,17}):([0-9a-f]{64})", texte.strip().lower())
        ):
            raise ErreurVigie(
                "point_de_controle",
                _("Ce texte n'est pas un point de contrôle."),
                _("Collez-le en entier : un numéro, deux-points, puis 64 caractères."),
            )
        return cls(int(trouve[1]), trouve[2])


@dataclass(frozen=True)
class Attestation:
    """What a successful verification covered."""

    evenements: int
    purges: int
    dernier: PointDeControle | None
    # True when the checkpoint given falls among the purged events, and so proves nothing.
    point_purge: bool = False
    # Whether a kept checkpoint showed that the end is all there.
    fin_attestee: bool = False
    # The events that declare a restoration.
    restaurations: tuple[int, ...] = ()

    def __str__(self) -> str:
        if not self.evenements:
            return _("Le journal est vide.")
        message = ngettext(
            "Journal intact : {nombre} événement vérifié.",
            "Journal intact : {nombre} événements vérifiés.",
            self.evenements,
        )
        phrases = [message.format(nombre=formater_nombre(self.evenements))]
        if self.purges:
            purge = _("Il a été purgé jusqu'au n° {numero}.")
            phrases.append(purge.format(numero=self.purges))
        if self.restaurations:
            restauration = _("Une sauvegarde a été restaurée : voir l'événement n° {numero}.")
            phrases.append(restauration.format(numero=self.restaurations[-1]))
        if self.point_purge:
            phrases.append(_("Ce point de contrôle est antérieur à la purge : il ne prouve rien."))
        return " ".join(phrases)


def point_de_controle() -> PointDeControle | None:
    with tables.lecture() as connexion:
        dernier = sa.select(EVENEMENTS.c.id, EVENEMENTS.c.sceau).order_by(EVENEMENTS.c.id.desc())
        return next(map(PointDeControle._make, connexion.execute(dernier.limit(1))), None)


def taille() -> int:
    """How many events the log holds, if none is missing."""
    with tables.lecture() as connexion:
        premier, dernier = (
            connexion.scalar(sa.select(borne(EVENEMENTS.c.id)))
            for borne in (sa.func.min, sa.func.max)
        )
    return int(dernier - premier + 1) if dernier else 0


def _lignes(
    connexion: sa.Connection, *conditions: sa.ColumnElement[bool]
) -> Iterator[EvenementStocke]:
    requete = sa.select(EVENEMENTS).where(*conditions).order_by(EVENEMENTS.c.id)
    with connexion.execute(requete.execution_options(yield_per=200)) as lignes:
        yield from map(EvenementStocke._make, lignes)


def ancrage(connexion: sa.Connection) -> PointDeControle:
    """Where the chain starts: the last purge says so, and is itself sealed further on."""
    purges = index.correspondances(connexion, [[index.terme(index.Facette.TYPE, "purge")]])
    numero = connexion.scalar(purges.order_by(purges.selected_columns.id.desc()).limit(1))
    for purge in _lignes(connexion, EVENEMENTS.c.id == (numero or 0)):
        try:
            contenu = json.loads(purge.contenu)
            return PointDeControle(int(contenu["dernier"]), contenu["sceau"])
        except (ValueError, KeyError, TypeError):
            raise JournalAltere("modifie", purge.id) from None
    return PointDeControle(0, chaine.ORIGINE)


def _effaces(connexion: sa.Connection) -> dict[int, str]:
    """What erasures vouch for. Each is itself sealed, after the events that it changed."""
    effacements = index.correspondances(
        connexion, [[index.terme(index.Facette.TYPE, "effacement")]]
    )
    sceaux: dict[int, str] = {}
    for ligne in _lignes(connexion, EVENEMENTS.c.id.in_(effacements)):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            sceaux |= {int(n): sceau for n, sceau in json.loads(ligne.contenu)["sceaux"].items()}
    return sceaux


def _est_scellee(
    secret: bytes, precedent: str, ligne: EvenementStocke, effaces: dict[int, str]
) -> bool:
    if ligne.id in effaces:
        return effaces[ligne.id] == chaine.sceau_d_effacement(secret, ligne)
    return ligne.sceau == chaine.sceau(secret, precedent, ligne)


def authentifier(lignes: Iterable[EvenementStocke]) -> Iterator[EvenementStocke]:
    """Yields events picked anywhere in the log, as long as each carries its true seal."""
    restantes = iter(lignes)
    while lot := list(islice(restantes, 1000)):
        with tables.lecture() as connexion:
            voisines = EVENEMENTS.c.id.in_([ligne.id - 1 for ligne in lot])
            sceaux = dict([ancrage(connexion)])
            sceaux |= dict(
                connexion.execute(
                    sa.select(EVENEMENTS.c.id, EVENEMENTS.c.sceau).where(voisines)
                ).all()
            )
            secret, effaces = chaine.cle(), _effaces(connexion)
        for ligne in lot:
            if not _est_scellee(secret, sceaux.get(ligne.id - 1, ""), ligne, effaces):
                raise JournalAltere("modifie", ligne.id)
            yield ligne


def suivre_la_chaine(
    connexion: sa.Connection, depart: PointDeControle, *conditions: sa.ColumnElement[bool]
) -> Iterator[EvenementStocke]:
    """Yields events as long as each follows the previous one and carries its true seal."""
    cles = sa.select(EVENEMENTS.c.cle).limit(1)
    extremites = {connexion.scalar(cles.order_by(o)) for o in ("id", EVENEMENTS.c.id.desc())}
    if extremites == {None}:
        return
    secret = chaine.cle()
    if chaine.nom_de_cle(secret) not in extremites:
        raise chaine.mauvaise_cle()
    (numero, sceau), effaces = depart, _effaces(connexion)
    for ligne in _lignes(connexion, *conditions):
        numero += 1
        if ligne.id != numero or not _est_scellee(secret, sceau, ligne, effaces):
            if any(
                autre.sceau == chaine.sceau(secret, sceau, autre._replace(id=numero))
                for autre in _lignes(connexion, EVENEMENTS.c.id != numero)
            ):
                raise JournalAltere("deplace", numero)
            raise JournalAltere(
                "supprime" if ligne.id > numero else "modifie", min(ligne.id, numero)
            )
        sceau = ligne.sceau
        yield ligne


class _ControleDeLIndex:
    """Asks the index for every term, the way a search does, and expects exactly its events."""

    def __init__(self, connexion: sa.Connection) -> None:
        self.connexion = connexion
        self.attendus: dict[str, list[str]] = defaultdict(list)
        self.premier = self.dernier = self.total = self.verifies = 0

    def ajouter(self, ligne: EvenementStocke) -> None:
        self.premier, self.dernier = self.premier or ligne.id, ligne.id
        numero, termes = str(ligne.id), ligne.termes.split()
        for terme in termes:
            self.attendus[terme].append(numero)
        self.total += len(termes)
        if self.total - self.verifies > _TERMES_PAR_BLOC or len(self.attendus) > _MOTS_PAR_BLOC:
            self._comparer()

    def _comparer(self) -> None:
        bornes = {"premier": self.premier, "dernier": self.dernier}
        termes = json.dumps(list(self.attendus), ensure_ascii=False)
        ecarts: set[str] = set()
        for terme, trouves in self.connexion.execute(_POSTES, {"termes": termes, **bornes}):
            if trouves != ",".join(self.attendus[terme]):
                ecarts |= set(self.attendus[terme]) ^ set(trouves.split(",") if trouves else ())
        if ecarts:
            raise JournalAltere("cache", min(map(int, ecarts)))
        self.attendus.clear()
        self.premier, self.verifies = 0, self.total

    def conclure(self, suivant: int) -> None:
        self._comparer()
        # Whoever cut the tail without cleaning the index left the proof there.
        coupes = sa.text(
            "SELECT 1 FROM recherche WHERE recherche MATCH :types AND rowid >= :suivant"
        )
        if self.connexion.scalar(coupes, {"types": f"_{index.Facette.TYPE}*", "suivant": suivant}):
            raise JournalAltere("tronque", suivant)
        indexes = self.connexion.scalar(sa.text("SELECT SUM(doc) FROM vocabulaire")) or 0
        arbres = [
            self.connexion.scalar(sa.text(f"PRAGMA integrity_check({table.name})"))
            for table in (EVENEMENTS, COMPTEURS)
        ]
        if indexes != self.total or arbres != ["ok", "ok"]:
            raise JournalAltere("index", 0)


class _Totaux:
    """Adds the events up again, a run of whole quarter-hours at a time."""

    def __init__(self, connexion: sa.Connection) -> None:
        self.connexion = connexion
        self.cumul: compteurs.Cumul = {}
        # The first event of each quarter-hour in the run.
        self.premiers: dict[int, int] = {}
        self.depuis = -(2**62)

    def ajouter(self, ligne: EvenementStocke) -> None:
        if (quart := ligne.instant // QUART_US) not in self.premiers:
            if len(self.cumul) > _COMPTEURS_PAR_BLOC:
                self.comparer(quart, ligne.id)
            self.premiers[quart] = ligne.id
        compteurs.cumuler(self.cumul, ligne, json.loads(ligne.contenu))

    def comparer(self, fin: int, suivant: int) -> None:
        requete = sa.select(COMPTEURS).where(
            COMPTEURS.c.mesure.in_(compteurs.MESURES),
            COMPTEURS.c.quart >= self.depuis,
            COMPTEURS.c.quart < fin,
        )
        cle = len(Compteur._fields)
        stockes = {ligne[:cle]: ligne[cle:] for ligne in self.connexion.execute(requete)}
        if stockes != self.cumul:
            quart = min(compteur[1] for compteur, _totaux in stockes.items() ^ self.cumul.items())
            suivants = (numero for q, numero in self.premiers.items() if q >= quart)
            raise JournalAltere("totaux", next(suivants, suivant))
        self.cumul, self.premiers, self.depuis = {}, {}, fin


def _temoin() -> temoin.Temoin | None:
    with stockage.pannes_traduites():
        garde = temoin.lire()
    return (
        garde
        if garde and chaine.existe() and garde.cle == chaine.nom_de_cle(chaine.cle())
        else None
    )


def point_perdu() -> PointDeControle | None:
    """The last point that the log is known to have reached, if it no longer holds it."""
    garde = _temoin()
    # The key file is made with the first event: an empty `audit.db` beside it was wiped.
    deja_scelle = chaine.fichier_cle().exists() and not stockage.serveur()
    with tables.lecture() as connexion:
        if garde and temoin.perdu(connexion, garde, garde.cle):
            return PointDeControle(garde.numero, garde.sceau)
    return PointDeControle(1, "") if deja_scelle and not point_de_controle() else None


def verifier(
    point: PointDeControle | None = None,
    progres: Callable[[float], object] | None = None,
    *,
    restaure: bool = False,
) -> Attestation:
    """Reads one snapshot, without stopping writers. Raises `JournalAltere` at the first fault.

    With `restaure`, the log is allowed to have gone back.
    """
    perdu, restaurations = None if restaure else point_perdu(), []
    fin = point_de_controle()
    with tables.lecture() as connexion:
        dernier = depart = ancrage(connexion)
        totaux = _Totaux(connexion)
        # PostgreSQL's index can only be changed through the sealed column that it is built on.
        termes = _ControleDeLIndex(connexion) if tables.sur_sqlite(connexion) else None
        _confronter(point, depart)
        for rang, ligne in enumerate(suivre_la_chaine(connexion, depart)):
            dernier = PointDeControle(ligne.id, ligne.sceau)
            _confronter(point, dernier)
            totaux.ajouter(ligne)
            restaurations += [ligne.id] if ligne.type == "restauration" else []
            if termes:
                termes.ajouter(ligne)
            if progres and fin and rang % 10_000 == 0:
                progres(min(rang / max(fin.numero - depart.numero, 1), 1))
        if any(garde and garde.numero > dernier.numero for garde in (point, perdu)):
            raise JournalAltere("tronque", dernier.numero + 1)
        if perdu:
            raise JournalAltere("reecrit", perdu.numero)
        if termes:
            termes.conclure(dernier.numero + 1)
        totaux.comparer(2**62, dernier.numero + 1)
    return Attestation(
        evenements=dernier.numero - depart.numero,
        purges=depart.numero,
        dernier=dernier if dernier.numero else None,
        point_purge=point is not None and point.numero < depart.numero,
        fin_attestee=bool(point or _temoin()),
        restaurations=tuple(restaurations),
    )


def _confronter(garde: PointDeControle | None, trouve: PointDeControle) -> None:
    if garde and garde.numero == trouve.numero and garde != trouve:
        raise JournalAltere("reecrit", garde.numero)

"""The figures of the audit page, read from the counters.

Of a filter, only the period, the user and the source apply here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any, Literal

import sqlalchemy as sa
from dateutil.relativedelta import MO, relativedelta

from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import tables
from audit.journal.compteurs import QUART_US
from audit.journal.couts import MODELE_LOCAL, projection_mensuelle
from audit.journal.entree import Entree, en_instant, en_microsecondes
from audit.journal.tables import COMPTEURS, EVENEMENTS, Cumuls
from data.configuration import configuration

Pas = Literal["heure", "jour", "semaine", "mois"]

REFUS_REPETES = 3
_C = COMPTEURS.c
_QUARTS_PAR_SEMAINE = 7 * 96
_ACTIVITES = ("question", "requete_manuelle", "refus", "export", "connexion")
_JETONS = [nom for nom in Cumuls._fields if nom.startswith("jetons_")]
_COUT = ("nombre", "nano_euros", "sans_prix")


def _quart(instant: datetime) -> int:
    return en_microsecondes(instant) // QUART_US


def sommes(
    filtre: FiltreDuJournal, mesures: Sequence[str], valeurs: Sequence[str]
) -> sa.Select[Any]:
    totaux: list[Any] = [sa.cast(sa.func.sum(_C[nom]), sa.BigInteger) for nom in valeurs]
    requete: sa.Select[Any] = sa.select(*totaux).where(_C.mesure.in_(mesures))
    if filtre.debut:
        requete = requete.where(_C.quart >= _quart(filtre.debut))
    if filtre.fin:
        requete = requete.where(_C.quart < _quart(filtre.fin))
    if filtre.utilisateur:
        requete = requete.where(_C.utilisateur == filtre.utilisateur)
    if filtre.source:
        requete = requete.where(_C.source == filtre.source)
    return requete


def _en_totaux(valeurs: Sequence[str], ligne: Sequence[Any]) -> Cumuls:
    return Cumuls(**{nom: somme or 0 for nom, somme in zip(valeurs, ligne, strict=False)})


def total(filtre: FiltreDuJournal, mesure: str, valeurs: Sequence[str] = ("nombre",)) -> Cumuls:
    with tables.lecture() as connexion:
        return _en_totaux(valeurs, connexion.execute(sommes(filtre, [mesure], valeurs)).one())


def repartition(
    filtre: FiltreDuJournal, mesure: str, par: str, valeurs: Sequence[str] = ("nombre",)
) -> dict[str, Cumuls]:
    """Totals by `utilisateur` or by `cle`, the most frequent first."""
    requete = sommes(filtre, [mesure], valeurs).add_columns(_C[par]).group_by(_C[par])
    with tables.lecture() as connexion:
        groupes = {ligne[-1]: _en_totaux(valeurs, ligne) for ligne in connexion.execute(requete)}
    return dict(sorted(groupes.items(), key=lambda groupe: -groupe[1].nombre))


@dataclass(frozen=True)
class Chronologie:
    """`totaux[mesure][i]` covers the step that starts at `debuts[i]`, a local time."""

    pas: Pas
    debuts: list[datetime]
    totaux: dict[str, list[Cumuls]]
    # Calendar days from the period's first event to its end.
    jours: int

    def total(self, mesure: str) -> Cumuls:
        return reduce(Cumuls.plus, self.totaux[mesure])


def _decouper(debut: datetime, fin: datetime) -> tuple[Pas, list[datetime]]:
    """Both are local times; so are the bounds, which follow daylight saving."""
    jours = (fin.date() - debut.date()).days
    minuit = datetime.combine(debut.date(), time(), debut.tzinfo)
    pas: Pas
    if jours < 1:
        pas, premiere, ecart = "heure", minuit, relativedelta(hours=1)
        fin = minuit + timedelta(hours=23)
    elif jours < 62:
        pas, premiere, ecart = "jour", minuit, relativedelta(days=1)
    elif jours < 400:
        pas, ecart = "semaine", relativedelta(weeks=1)
        premiere = minuit + relativedelta(weekday=MO(-1))
    else:
        pas, premiere, ecart = "mois", minuit.replace(day=1), relativedelta(months=1)
    bornes = [premiere]
    while bornes[-1] <= fin:
        bornes.append(bornes[-1] + ecart)
    return pas, bornes


def chronologie(
    filtre: FiltreDuJournal,
    fuseau: tzinfo,
    mesures: Sequence[str],
    valeurs: Sequence[str] = ("nombre",),
) -> Chronologie:
    """From the period's first event to its end, by a step that suits that length."""
    instants = sa.select(EVENEMENTS.c.instant).limit(1)
    depuis = en_microsecondes(filtre.debut) if filtre.debut else 0
    requete = sommes(replace(filtre, debut=None, fin=None), mesures, valeurs)
    requete = requete.add_columns(_C.mesure).group_by(_C.mesure)
    requete = requete.where(_C.quart >= sa.bindparam("de"), _C.quart < sa.bindparam("a"))
    with tables.lecture() as connexion:
        premier = connexion.scalar(
            instants.where(EVENEMENTS.c.instant >= depuis).order_by("instant")
        )
        dernier = connexion.scalar(instants.order_by(sa.desc("instant")))
        # Events lie a little ahead after a clock is set back, and far ahead after tampering.
        maintenant = datetime.now(UTC)
        fin = min(max(maintenant, en_instant(dernier or 0)), maintenant + timedelta(366))
        fin = min(fin, filtre.fin - timedelta.resolution) if filtre.fin else fin
        debut = min(en_instant(premier), fin) if premier else fin
        debut, fin = debut.astimezone(fuseau), fin.astimezone(fuseau)
        pas, bornes = _decouper(debut, fin)
        totaux: dict[str, list[Cumuls]] = {mesure: [] for mesure in mesures}
        for de, a in pairwise(bornes):
            quarts = {"de": _quart(max(de, debut)), "a": min(_quart(a), _quart(fin) + 1)}
            lignes = {ligne[-1]: ligne for ligne in connexion.execute(requete, quarts)}
            for mesure in mesures:
                totaux[mesure].append(_en_totaux(valeurs, lignes.get(mesure, ())))
    return Chronologie(pas, bornes[:-1], totaux, (fin.date() - debut.date()).days + 1)


@dataclass(frozen=True)
class VueDEnsemble:
    chronologie: Chronologie
    retenues: int
    cout: Cumuls
    par_regle: dict[str, Cumuls]
    # Refusals by user, the insistent ones first.
    par_utilisateur: dict[str, Cumuls]
    # Those refused `REFUS_REPETES` times or more within one quarter-hour.
    insistants: set[str]


def _insistants(filtre: FiltreDuJournal) -> set[str]:
    requete = sommes(filtre, ["refus"], ()).add_columns(_C.utilisateur).distinct()
    requete = requete.group_by(_C.quart, _C.utilisateur)
    with tables.lecture() as connexion:
        return set(connexion.scalars(requete.having(sa.func.sum(_C.nombre) >= REFUS_REPETES)))


def vue_d_ensemble(filtre: FiltreDuJournal, fuseau: tzinfo) -> VueDEnsemble:
    insistants = _insistants(filtre)
    utilisateurs = repartition(filtre, "refus", "utilisateur").items()
    return VueDEnsemble(
        chronologie(filtre, fuseau, ("question", "question_refusee", "question_sans_reponse")),
        total(filtre, "retenue").nombre,
        total(filtre, "modele", _COUT),
        repartition(filtre, "refus", "cle"),
        dict(sorted(utilisateurs, key=lambda groupe: groupe[0] not in insistants)),
        insistants,
    )


@dataclass(frozen=True)
class Depenses:
    chronologie: Chronologie
    questions: int
    # The most costly first.
    par_modele: dict[str, Cumuls]
    par_utilisateur: dict[str, Cumuls]

    @property
    def euros(self) -> float:
        return self.chronologie.total("modele").euros

    @property
    def sans_prix(self) -> int:
        return sum(totaux.sans_prix for totaux in self.par_modele.values())

    @property
    def par_question(self) -> float:
        return self.euros / max(self.questions, 1)

    @property
    def par_mois(self) -> float:
        return projection_mensuelle(self.euros, self.chronologie.jours)


def depenses(filtre: FiltreDuJournal, fuseau: tzinfo) -> Depenses:
    valeurs, axes = (*_COUT, *_JETONS), (_C.utilisateur, _C.cle)
    requete = sommes(filtre, ["modele"], valeurs).add_columns(*axes).group_by(*axes)
    # SQLite only picks the partial index `compteurs_modeles` for an equality.
    requete = requete.where(_C.mesure == "modele")
    modeles: dict[str, Cumuls] = defaultdict(Cumuls)
    utilisateurs: dict[str, Cumuls] = defaultdict(Cumuls)
    with tables.lecture() as connexion:
        for *ligne, qui, modele in connexion.execute(requete):
            totaux = _en_totaux(valeurs, ligne)
            modeles[modele] = modeles[modele].plus(totaux)
            utilisateurs[qui] = utilisateurs[qui].plus(totaux)
    return Depenses(
        chronologie(filtre, fuseau, ["modele"], ["nano_euros"]),
        total(filtre, "question").nombre,
        _par_cout(modeles),
        _par_cout(utilisateurs),
    )


def _par_cout(groupes: dict[str, Cumuls]) -> dict[str, Cumuls]:
    return dict(sorted(groupes.items(), key=lambda groupe: -groupe[1].nano_euros))


@dataclass
class AccesAuMasque:
    """How often one user reached one masked column: shown as NULL, or refused."""

    colonne: str
    utilisateur: str
    projete: int = 0
    tente: int = 0


def masques(filtre: FiltreDuJournal) -> list[AccesAuMasque]:
    """The most attempts first. The filter's column applies too."""
    axes = (_C.cle, _C.utilisateur, _C.mesure)
    requete = sommes(filtre, ("masque_projete", "masque_tente"), ["nombre"])
    if filtre.colonne:
        requete = requete.where(_C.cle == filtre.colonne)
    trouves: dict[tuple[str, str], AccesAuMasque] = {}
    with tables.lecture() as connexion:
        for nombre, colonne, qui, mesure in connexion.execute(
            requete.add_columns(*axes).group_by(*axes)
        ):
            masque = trouves.setdefault((colonne, qui), AccesAuMasque(colonne, qui))
            setattr(masque, mesure.removeprefix("masque_"), nombre)
    return sorted(trouves.values(), key=lambda masque: (-masque.tente, -masque.projete))


@dataclass
class AppelsAuService:
    point: str
    issues: dict[str, int]
    microsecondes: int = 0

    @property
    def appels(self) -> int:
        return sum(self.issues.values())

    @property
    def duree_moyenne_ms(self) -> float:
        return self.microsecondes / self.appels / 1000


@dataclass(frozen=True)
class Sorties:
    """What left Vigie: to language models, as files, and to other services."""

    modeles: dict[str, Cumuls]
    exports: Cumuls
    services: list[AppelsAuService]


def sorties(filtre: FiltreDuJournal) -> Sorties:
    modeles = repartition(filtre, "modele", "cle", ("nombre", "lignes"))
    modeles.pop(MODELE_LOCAL, None)
    return Sorties(modeles, total(filtre, "export", ("nombre", "lignes")), _services(filtre))


def _services(filtre: FiltreDuJournal) -> list[AppelsAuService]:
    trouves: dict[str, AppelsAuService] = {}
    for cle, totaux in repartition(filtre, "service", "cle", ("nombre", "microsecondes")).items():
        point, _barre, issue = cle.rpartition("|")
        service = trouves.setdefault(point, AppelsAuService(point, {}))
        service.issues[issue] = totaux.nombre
        service.microsecondes += totaux.microsecondes
    return list(trouves.values())


@dataclass(frozen=True)
class Sujet:
    """Unanswered questions of one kind. `cle` is a value for `Filtre.sujet`."""

    cle: str
    questions: int
    utilisateurs: int
    derniere: Entree


def sujets_sans_reponse(filtre: FiltreDuJournal, nombre: int = 25) -> list[Sujet]:
    requete = (
        sommes(filtre, ["question_sans_reponse"], ["nombre"])
        .add_columns(sa.func.count(_C.utilisateur.distinct()), _C.cle)
        .group_by(_C.cle)
        .order_by(sa.func.sum(_C.nombre).desc(), sa.func.max(_C.quart).desc(), _C.cle)
    )
    with tables.lecture() as connexion:
        groupes = connexion.execute(requete.limit(nombre)).all()
    return [
        Sujet(cle, questions, utilisateurs, derniere)
        for questions, utilisateurs, cle in groupes
        if (derniere := recherche.plus_recente(replace(filtre, sujet=cle)))
    ]


def avis(filtre: FiltreDuJournal) -> tuple[int, int]:
    """How many answers were liked and disliked: only the latest feedback on each counts."""
    with tables.lecture() as connexion:
        derniers = recherche.selection(
            connexion, replace(filtre, types=("avis",), dernier_avis=True)
        )
        contenus = sa.select(EVENEMENTS.c.contenu).where(EVENEMENTS.c.id.in_(derniers))
        sens = [str(texte).startswith('{"positif":true') for texte in connexion.scalars(contenus)]
    return sens.count(True), sens.count(False)


def valeurs_de_filtre() -> dict[str, list[str]]:
    """The values worth offering for each field of `FiltreDuJournal` that depends on the log."""
    sources = configuration().sources
    valeurs: dict[str, set[str]] = {
        "utilisateur": set(),
        "source": set(sources),
        "regle": set(),
        "table": {table for source in sources.values() for table in source.tables},
        "colonne": {nom for source in sources.values() for nom in source.colonnes_masquees},
    }
    debut = sa.select(EVENEMENTS.c.sceau).order_by(EVENEMENTS.c.id).limit(1)
    with tables.lecture() as connexion:
        premier = connexion.scalar(debut)
        dernier = connexion.scalar(sa.select(sa.func.max(_C.quart)).where(_C.mesure == "question"))
    # Past quarter-hours no longer change, except by a purge, which changes the first event.
    limite = (dernier or 0) // _QUARTS_PAR_SEMAINE * _QUARTS_PAR_SEMAINE
    for champ, valeur in _valeurs_passees(limite, premier) | _valeurs(_C.quart >= limite):
        valeurs[champ].add(valeur)
    return {nom: sorted(lot - {""}, key=str.casefold) for nom, lot in valeurs.items()}


@lru_cache(maxsize=2)
def _valeurs_passees(limite: int, _premier_evenement: object) -> set[tuple[str, str]]:
    return _valeurs(_C.quart < limite)


def _valeurs(periode: sa.ColumnElement[bool]) -> set[tuple[str, str]]:
    champs = {"table_refusee": "table", "refus": "regle", "retenue": "regle"}
    champs |= dict.fromkeys(("masque_projete", "masque_tente"), "colonne")
    acteurs = sa.select(_C.utilisateur, _C.source).where(_C.mesure.in_(_ACTIVITES), periode)
    cles = sa.select(_C.mesure, _C.cle).where(_C.mesure.in_(champs), periode)
    valeurs = set()
    with tables.lecture() as connexion:
        for utilisateur, source in connexion.execute(acteurs.distinct()):
            valeurs |= {("utilisateur", utilisateur), ("source", source)}
        valeurs |= {(champs[mesure], cle) for mesure, cle in connexion.execute(cles.distinct())}
    return valeurs

"""Appends events to the log. When `inscrire` returns they are committed; otherwise it raises."""

import json
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from audit.contexte import Contexte
from audit.journal import chaine, compteurs, index, stockage, tables, temoin, traces
from audit.journal.caviardage.champs import assainir, caviarder
from audit.journal.couts import cout
from audit.journal.evenements import ORIGINES_INTERNES, DemandeRefusee, Evenement, ModeleAppele
from audit.journal.stockage import StockageIndisponible
from audit.journal.tables import EvenementStocke
from data.configuration import configuration
from data.erreurs import ErreurVigie
from data.politique import Politique
from data.sources import noms_des_sources, source

# These are never shown alone: the answer that follows them flushes them to the disk.
_ETAPES = {"question", "appel_modele", "appel_outil", "appel_service", "reponse_retenue"}
_ORIGINES_ETAPES = {"modele", "catalogue", "outil", *ORIGINES_INTERNES}
_EMPREINTES = ("empreinte_resultat", "empreinte_texte")
_LONGUEUR_NOM = 256

_DERNIER = sa.text("SELECT id, instant, cle, sceau FROM evenements ORDER BY id DESC LIMIT 1")
_ETAPES_HERITEES = ("question", "requete", "refus", "reponse_retenue")
_DEROULEMENT = sa.text(
    "SELECT type, contenu, termes FROM evenements "
    f"WHERE trace = :trace AND type IN {_ETAPES_HERITEES}"
)
_CHAMPS = EvenementStocke._fields
_AJOUT = sa.text(f"INSERT INTO evenements ({', '.join(_CHAMPS)}) VALUES (:{', :'.join(_CHAMPS)})")
_en_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass
class EvenementEnAttente:
    """A redacted event that waits for its place in the chain."""

    ligne: EvenementStocke
    contenu: dict[str, Any]

    def avec(self, termes: Sequence[str] = (), **champs: Any) -> "EvenementEnAttente":
        contenu = self.contenu | champs
        tous = " ".join(dict.fromkeys([*self.ligne.termes.split(), *termes]))
        return EvenementEnAttente(
            self.ligne._replace(contenu=_en_json(contenu), termes=tous), contenu
        )


@dataclass
class _Envoi:
    brouillons: list[EvenementEnAttente]
    lignes: list[EvenementStocke] = field(default_factory=list)
    panne: StockageIndisponible | None = None


_attente: deque[_Envoi] = deque()
_tour = threading.Lock()


def inscrire(contexte: Contexte, *evenements: Evenement) -> list[int]:
    """Returns the events' ids. Inside a write transaction, they commit with it."""
    envoi = _Envoi(preparer(contexte, evenements))
    if stockage.ecriture_en_cours():
        _ecrire([envoi])
        stockage.apres_validation(temoin.avancer)
    else:
        # Whoever gets the turn commits for all who wait, so that a crowd costs few commits.
        _attente.append(envoi)
        with _tour:
            if envoi.panne:
                raise envoi.panne
            if not envoi.lignes:
                autres = [_attente.popleft() for _ in range(len(_attente))]
                _ecrire([envoi, *(autre for autre in autres if autre is not envoi)])
        if not all(map(_est_une_etape, envoi.brouillons)):
            temoin.avancer()
    traces.publier(envoi.lignes)
    return [ligne.id for ligne in envoi.lignes]


def _est_une_etape(brouillon: EvenementEnAttente) -> bool:
    return (
        brouillon.ligne.type in _ETAPES
        or brouillon.contenu.get("origine") in _ORIGINES_ETAPES
        # A board flushes its tiles itself, before it shows them.
        or brouillon.contenu.get("action") == "tuile"
    )


def _ecrire(envois: Sequence[_Envoi]) -> None:
    brouillons = [brouillon for envoi in envois for brouillon in envoi.brouillons]
    try:
        with tables.ecriture(durable=False) as connexion:
            lignes = iter(enchainer(connexion, brouillons))
    except StockageIndisponible as panne:
        # Otherwise each would wait in turn for a store that does not answer.
        for envoi in envois:
            envoi.panne = panne
        raise
    for envoi in envois:
        envoi.lignes = [next(lignes) for _ in envoi.brouillons]


def preparer(contexte: Contexte, evenements: Sequence[Evenement]) -> list[EvenementEnAttente]:
    """Everything that needs no lock."""
    politique = _politique(contexte)
    qui = contexte.utilisateur
    noms = {
        "trace": contexte.trace,
        "utilisateur": qui.id,
        "role": qui.role,
        "source": contexte.source,
        "conversation": contexte.conversation,
        "modele": contexte.modele,
    }
    commun: dict[str, Any] = {nom: assainir(texte[:_LONGUEUR_NOM]) for nom, texte in noms.items()}
    brouillons = []
    for evenement in evenements:
        contenu = caviarder(_champs(contexte, evenement), politique, contexte.trace)
        termes = index.termes(evenement.type, commun["utilisateur"], commun["source"], contenu)
        ligne = EvenementStocke(
            id=0,
            instant=time.time_ns() // 1000,
            type=evenement.type,
            demo=int(qui.demo),
            politique=politique.version if politique else "",
            contenu=_en_json(contenu),
            cible=contenu.get("refus"),
            verdict=contenu.get("verdict"),
            termes=" ".join(dict.fromkeys(termes)),
            cle="",
            sceau="",
            **commun,
        )
        brouillons.append(EvenementEnAttente(ligne, contenu))
    return brouillons


def _champs(contexte: Contexte, evenement: Evenement) -> dict[str, Any]:
    champs = dict(evenement.__dict__)
    if isinstance(evenement, DemandeRefusee):
        visees = (colonne.rpartition(".")[0] for colonne in evenement.colonnes_masquees)
        champs["tables"] = tuple(dict.fromkeys([*evenement.tables, *filter(None, visees)]))
    if isinstance(appel := evenement, ModeleAppele) and appel.cout is None:
        jetons = (appel.jetons_entree, appel.jetons_cache, appel.jetons_sortie)
        with suppress(ErreurVigie):
            champs["cout"] = cout(contexte.modele, *jetons, appel.jetons_reflexion)
    return champs


@dataclass(frozen=True)
class _Lecture:
    """Identifies one reading of `vigie.toml`, which is kept so that its id is not reused."""

    identite: int
    reglages: object = field(compare=False)


def _politique(contexte: Contexte) -> Politique | None:
    """A broken configuration must not keep an event out of the log."""
    if not contexte.source:
        return None
    try:
        reglages = configuration()
        lecture = _Lecture(id(reglages), reglages)
        return _politique_lue(lecture, contexte.source, contexte.utilisateur.role)
    except ErreurVigie:
        return None


@lru_cache(maxsize=256)
def _politique_lue(_lecture: _Lecture, nom: str, role: str) -> Politique:
    return source(nom, role if nom in noms_des_sources(role) else None).politique


def enchainer(
    connexion: sa.Connection, brouillons: Sequence[EvenementEnAttente]
) -> list[EvenementStocke]:
    """Numbers, seals, indexes and counts events, in a write transaction."""
    dernier = next(iter(stockage.executer(connexion, _DERNIER)), None)
    secret = chaine.cle(creer=dernier is None)
    nom = chaine.nom_de_cle(secret)
    numero, instant, nom_attendu, sceau = dernier or (0, 0, nom, chaine.ORIGINE)
    if nom != nom_attendu:
        raise chaine.mauvaise_cle()
    lignes: list[EvenementStocke] = []
    cumul: compteurs.Cumul = {}
    for brouillon in brouillons:
        if brouillon.ligne.type == "reponse":
            brouillon = conclure(connexion, brouillon, lignes)
        for champ in filter(brouillon.contenu.get, _EMPREINTES):
            # Keyed, or whoever reads the log could find a small result by trying every value.
            empreinte = chaine.signer(secret, brouillon.contenu[champ])[:32]
            brouillon = brouillon.avec((), **{champ: empreinte})
        numero, instant = numero + 1, max(instant, brouillon.ligne.instant)
        ligne = brouillon.ligne._replace(id=numero, instant=instant, cle=nom)
        sceau = chaine.sceau(secret, sceau, ligne)
        lignes.append(ligne._replace(sceau=sceau))
        compteurs.cumuler(cumul, ligne, brouillon.contenu)
    if lignes:
        stockage.executer(connexion, _AJOUT, *(ligne._asdict() for ligne in lignes))
        index.indexer(connexion, lignes)
        compteurs.enregistrer(connexion, cumul)
    return lignes


def conclure(
    connexion: sa.Connection, reponse: EvenementEnAttente, lot: Sequence[EvenementStocke]
) -> EvenementEnAttente:
    """Gives an answer its question's text and terms: one row then stands for the whole story."""
    trace = reponse.ligne.trace
    etapes = [
        *stockage.executer(connexion, _DEROULEMENT, {"trace": trace}),
        *((e.type, e.contenu, e.termes) for e in lot if e.trace == trace),
    ]
    question, herites = reponse.contenu["question"], []
    for type_, texte, termes_etape in etapes:
        if type_ == "question":
            # Verification reports a row that was tampered with; it must not block the answer.
            with suppress(ValueError, LookupError, TypeError):
                question = json.loads(texte)["question"]
        interne = any(f'"origine":"{origine}"' in texte for origine in ORIGINES_INTERNES)
        if type_ in _ETAPES_HERITEES and not interne:
            herites.append(termes_etape)
    termes = index.termes_herites(herites)
    if reponse.contenu["statut"] == "abstention":
        sujet = index.sujet(reponse.contenu | {"question": question})
        termes.append(index.terme(index.Facette.SUJET, sujet))
    return reponse.avec(termes, question=question)

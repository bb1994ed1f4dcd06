"""Turns an event's fields into plain, bounded, redacted JSON."""

import math
import re
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import Any

from audit.journal.caviardage.motifs import (
    NOM_DE_SECRET,
    SECRET,
    caviarder_texte,
    secrets_du_serveur,
)
from audit.journal.caviardage.sql import MASQUE, caviarder_sql
from data.politique import Politique
from data.texte import plier

TEXTE_MAX = 200_000
_EVENEMENT_MAX = 5 * TEXTE_MAX
_ELEMENTS_MAX = 2000
_PROFONDEUR_MAX = 8
_TRACES_RETENUES = 2000
_VALEURS_PAR_TRACE = 200
_COUPE = "[…]"

# PostgreSQL stores no NUL, and UTF-8 has no lone surrogate.
_INTERDITS = re.compile("[\0\ud800-\udfff]")
# Written by Vigie itself. Filters and verification rely on them, so no value may blank them.
_CHAMPS_INTACTS = {
    "code", "statut", "origine", "verdict", "action", "objet", "methode", "format", "issue",
    "point", "ticket", "empreinte_resultat", "empreinte_texte", "sceau", "sceaux",
    "colonnes_lues", "empreinte_fichier", "donnees", "alerte", "resultats",
}  # fmt: skip
_CHAMPS_DE_PROSE = ("question", "message", "texte", "arguments", "elements", "mots_incompris")
# An engine's error names its kind first, and may then quote the cell on which it failed.
_APRES_LA_CAUSE = re.compile(r"""(?s)\A([^:]*:[^:'"«`\d]*?) ?[:'"«`\d].*""")
_MARQUE = re.compile(r"\[(?:secret|email|tel|iban|carte|secu|masque|efface)\]")
_CLES_DE_VALEUR = {"valeur", "valeurs", "texte", "value", "values"}
_LIAISON = (
    r"(?:=|:|est|vaut|soit|is|equals?|like|contient|contains|commence par|(?:starts|begins) with)"
)
_VALEUR_CITEE = r"""'[^'\n]{1,80}'|"[^"\n]{1,80}"|«[^»\n]{1,80}»|(?:[ -]?[A-ZÀ-Þ\d][\w'’]*){1,4}"""

# Values that a trace compared with a masked column: a refusal or an answer may repeat them.
_valeurs_vues: OrderedDict[str, set[str]] = OrderedDict()
_verrou = threading.Lock()


def assainir(texte: str) -> str:
    return _INTERDITS.sub("\N{REPLACEMENT CHARACTER}", texte)


def sans_marques(sql: str) -> str:
    """A stored query as the guard can read it again: a zero stands for each redacted value."""
    return _MARQUE.sub("0", sql)


class _Aplatisseur:
    """Makes JSON of anything, within one event's budget of characters."""

    def __init__(self) -> None:
        self.reste = _EVENEMENT_MAX

    def __call__(self, valeur: object, profondeur: int = 0) -> Any:
        self.reste -= 1
        if valeur is None or isinstance(valeur, bool):
            return valeur
        if isinstance(valeur, int | float):
            return valeur if abs(valeur) < 1e308 and math.isfinite(valeur) else None
        if profondeur > _PROFONDEUR_MAX or (profondeur > 1 and self.reste < 0):
            return _COUPE
        if isinstance(valeur, Mapping):
            paires = islice(valeur.items(), _ELEMENTS_MAX)
            return {assainir(str(nom)[:200]): self(v, profondeur + 1) for nom, v in paires}
        if isinstance(valeur, list | tuple | set):
            return [self(element, profondeur + 1) for element in islice(valeur, _ELEMENTS_MAX)]
        texte = str(valeur)
        self.reste -= min(len(texte), TEXTE_MAX)
        return assainir(texte[:TEXTE_MAX]) + (_COUPE if len(texte) > TEXTE_MAX else "")


def _feuilles(valeur: object) -> Iterable[str]:
    if isinstance(valeur, dict | list):
        elements = valeur.values() if isinstance(valeur, dict) else valeur
        return [feuille for element in elements for feuille in _feuilles(element)]
    return [str(valeur)]


def _designe_un_masque(nom: str, masquees: Collection[str]) -> bool:
    """`clients.nom` goes by `nom`, `clients.nom`, `nom_client` or `nom du client`."""
    if len(nom) > 200:
        return False
    mots = {mot.rstrip("s") for mot in re.findall(r"[^\W_]+", plier(nom))} - {"du", "de"}
    for masquee in masquees:
        table, _point, colonne = (
            {mot.rstrip("s") for mot in re.findall(r"[^\W_]+", partie)}
            for partie in plier(masquee).rpartition(".")
        )
        if colonne <= mots <= colonne | table:
            return True
    return False


def _cles_comparees(arguments: dict[str, Any], masquees: Collection[str]) -> set[str]:
    """`nom` in `{"nom": "Martin"}`, and `valeur` in `{"axe": "nom", "valeur": "Martin"}`."""
    if valeurs := arguments.keys() & _CLES_DE_VALEUR:
        table = arguments.get("table", "")
        noms = (f"{table} {v}" for cle, v in arguments.items() if cle not in (*valeurs, "table"))
        return valeurs if any(_designe_un_masque(nom, masquees) for nom in noms) else set()
    return {cle for cle in arguments if _designe_un_masque(cle, masquees)}


def _cacher_arguments(valeur: Any, politique: Politique, vues: set[str]) -> Any:
    masquees = politique.colonnes_masquees
    if isinstance(valeur, list):
        return [_cacher_arguments(element, politique, vues) for element in valeur]
    if isinstance(valeur, dict):
        comparees = _cles_comparees(valeur, masquees)
        vues.update(_feuilles([valeur[cle] for cle in comparees]))
        return {
            cle: MASQUE if cle in comparees else _cacher_arguments(element, politique, vues)
            for cle, element in valeur.items()
        }
    if isinstance(valeur, str):
        vues.update(_valeurs_de_la_question(valeur, masquees))
        if re.search(r"(?i)[=<>]|\b(?:select|like)\b", valeur):
            caviardage = caviarder_sql(valeur, masquees, politique.tables)
            vues |= caviardage.valeurs
            return caviardage.sql
    return valeur


def _valeurs_de_la_question(question: str, masquees: Collection[str]) -> Iterable[str]:
    """Only the explicit form, as in « le client dont le nom est Martin »."""
    pliee = question.casefold()
    for masquee in masquees:
        table, _point, colonne = masquee.casefold().rpartition(".")
        if colonne.split("_")[0] in pliee and table.rpartition(".")[2].rstrip("s") in pliee:
            nom = re.escape(colonne).replace("_", "[_ ]")
            yield from re.findall(rf"(?i:\b{nom}\b ?{_LIAISON}) ?({_VALEUR_CITEE})", question)


def _cacher_comparaisons(contenu: dict[str, Any], politique: Politique | None) -> set[str]:
    """Changes `contenu`, and returns the values that it hid."""
    vues: set[str] = set()
    politique = politique or Politique(tables=())
    masquees = politique.colonnes_masquees
    # A query that ran compared nothing with a masked column: the guard saw to it.
    if contenu.get("sql_propose") and "sql_execute" not in contenu:
        touchees = contenu.get("colonnes_masquees", ())
        caviardage = caviarder_sql(
            contenu["sql_propose"], masquees, politique.tables, touchees=touchees
        )
        contenu["sql_propose"] = caviardage.sql
        vues |= caviardage.valeurs
        for nom in caviardage.parametres & contenu["parametres"].keys():
            vues.update(_feuilles(contenu["parametres"][nom]))
            contenu["parametres"][nom] = MASQUE
    if masquees and "arguments" in contenu:
        contenu["arguments"] = _cacher_arguments(contenu["arguments"], politique, vues)
    if contenu.get("question"):
        vues.update(_valeurs_de_la_question(contenu["question"], masquees))
    nues = (valeur.strip("'\"`‘’“”«»%*_ \xa0") for valeur in vues)
    # Shorter ones would blank ordinary words and figures.
    longues = {valeur for valeur in nues if (5 if valeur.isdigit() else 3) <= len(valeur) <= 200}
    return longues | _morceaux_caviardes(contenu.get("question") or "")


def _morceaux_caviardes(question: str) -> set[str]:
    """An answer may repeat an identifier in pieces, as the words that it did not understand."""
    if (caviardee := caviarder_texte(question)) == question:
        return set()
    avant, apres = ({*re.findall(r"[^\W_]+", texte)} for texte in (question, caviardee))
    return {mot for mot in avant - apres if (mot.isdigit() or len(mot) >= 3) and len(mot) <= 200}


def _motif_des_valeurs(trace: str, nouvelles: set[str]) -> re.Pattern[str] | None:
    with _verrou:
        if nouvelles:
            connues = _valeurs_vues.setdefault(trace, set())
            connues.update(islice(nouvelles, _VALEURS_PAR_TRACE - len(connues)))
            if len(_valeurs_vues) > _TRACES_RETENUES:
                _valeurs_vues.popitem(last=False)
        valeurs = sorted(_valeurs_vues.get(trace, ()), key=len, reverse=True)
    if not valeurs:
        return None
    formes = dict.fromkeys(forme for valeur in valeurs for forme in (valeur, plier(valeur)))
    return re.compile(rf"(?i)(?<![\w\[])(?:{'|'.join(map(re.escape, formes))})(?!\w)")


def _nettoyer(valeur: Any, secrets: list[str], connues: re.Pattern[str] | None) -> Any:
    if isinstance(valeur, str):
        for secret in secrets:
            valeur = valeur.replace(secret, SECRET)
        valeur = caviarder_texte(valeur)
        return connues.sub(MASQUE, valeur) if connues else valeur
    if isinstance(valeur, list):
        return [_nettoyer(element, secrets, connues) for element in valeur]
    if isinstance(valeur, dict):
        return {
            caviarder_texte(nom): SECRET
            if isinstance(element, str) and NOM_DE_SECRET.search(nom)
            else _nettoyer(element, secrets, connues)
            for nom, element in valeur.items()
        }
    # A card number can be bound as an integer.
    if (
        isinstance(valeur, int)
        and valeur > 10**13
        and (t := caviarder_texte(str(valeur)))[0] == "["
    ):
        return t
    return valeur


def caviarder(champs: Mapping[str, Any], politique: Politique | None, trace: str) -> dict[str, Any]:
    contenu: dict[str, Any] = _Aplatisseur()(champs)
    if contenu.get("code") == "erreur_sql":
        for nom in contenu.keys() & {"message", "texte"}:
            contenu[nom] = _APRES_LA_CAUSE.sub(rf"\1 {_COUPE}", contenu[nom])
    connues = _motif_des_valeurs(trace, _cacher_comparaisons(contenu, politique))
    if connues and "sql_propose" in contenu:
        contenu["sql_propose"] = re.sub(
            r"(?s)--[^\n]*|/\*.*?(?:\*/|\Z)",
            lambda commentaire: connues.sub(MASQUE, commentaire[0]),
            contenu["sql_propose"],
        )
    secrets = secrets_du_serveur()
    return {
        nom: valeur
        if nom in _CHAMPS_INTACTS or not valeur
        else _nettoyer(valeur, secrets, connues if nom in _CHAMPS_DE_PROSE else None)
        for nom, valeur in contenu.items()
    }

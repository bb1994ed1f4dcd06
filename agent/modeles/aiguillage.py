"""With no language model: is a question for the FAQ, the order service or a ticket?"""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from agent.atelier.tickets import adresses_dans
from agent.commandes.contrat import CHIFFRES, PREFIXE, reference_de
from agent.connaissance import Connaissance
from agent.faq.entrees import Nature
from agent.faq.recherche import documentation_de
from agent.faq.termes import decouper
from agent.lecteur.verdicts import Abstention, Comprise, Lecture, Precision
from data.erreurs import Refus
from data.fichiers import lire_toml
from data.langue import _, langue_courante

_CHOIX_MAX = 5
# The forms of question, from `aiguillage.toml`, that each nature of entry may answer.
_FORMES_PAR_NATURE: dict[Nature, set[str]] = {
    "definition": {"definition", "regle", "nuance"},
    "regle": {"definition", "regle", "limite", "pratique"},
    "limite": {"limite"},
}
_FORMES = set().union(*_FORMES_PAR_NATURE.values())
_EXPLICITES = {"definition", "regle", "limite"}


@dataclass(frozen=True)
class Aiguillage:
    outil: str
    arguments: dict[str, str]


def aiguiller(
    connaissance: Connaissance, question: str, lecture: Lecture
) -> Aiguillage | Precision | Abstention | None:
    """None leaves the question to `lecture`, its reading as a question about the data."""
    mots = _en_mots(question)
    if (
        _dit("ticket.demande", mots)
        and not _dit("ticket.sauf", mots)
        and not isinstance(lecture, Comprise)
    ):
        email = next(iter(adresses_dans(question)), "")
        return Aiguillage("ouvrir_ticket", {"email": email, "resume": question})
    if connaissance.source.service_commandes and (suite := _vers_le_suivi(mots, lecture)):
        return suite
    return _vers_la_faq(connaissance, question, lecture)


def _vers_le_suivi(mots: str, lecture: Lecture) -> Aiguillage | Precision | None:
    prefixe = _en_mots(PREFIXE).strip()
    numeros = re.findall(rf" {prefixe} ?([0-9]{{1,{CHIFFRES}}})(?= )", mots)
    references = list(dict.fromkeys(reference_de(int(numero)) for numero in numeros))
    if _dit("commande.ecriture", mots):
        return None
    if len(references) == 1 and len(numeros[0]) == CHIFFRES and not _dit("commande.autre", mots):
        return Aiguillage("consulter_commande", {"reference": references[0]})
    # The prefix is also a common abbreviation, and a short number after it may be a year.
    sans_equivoque = re.search(rf" {prefixe} ?(?:0|[0-9]{{{CHIFFRES}}})", mots)
    if isinstance(lecture, Refus) or (isinstance(lecture, Comprise) and not sans_equivoque):
        return None
    if not references and _dit("commande.suivi", mots):
        if malformee := re.search(rf" {prefixe} ?(\w*[0-9]\w*)", mots):
            # The tool says what is wrong with it.
            return Aiguillage("consulter_commande", {"reference": PREFIXE + malformee[1].upper()})
        nom, numero = _motif("commande.nom").pattern, _motif("commande.numero").pattern
        cite = re.search(rf"(?:{nom})(?:{numero})? (?:no?)?([0-9]{{1,{CHIFFRES}}}) ", mots)
        if cite:
            references = [reference_de(int(cite[1]))]
    if not references:
        return None
    return Precision(
        _("Je peux donner le statut d'une commande et sa date prévue, d'après sa référence."),
        tuple(
            _("Où en est la commande {reference} ?").format(reference=reference)
            for reference in references[:_CHOIX_MAX]
        ),
    )


def _vers_la_faq(
    connaissance: Connaissance, question: str, lecture: Lecture
) -> Aiguillage | Precision | Abstention | None:
    """An entry on a neighbouring subject is a wrong answer: doubt ends in a choice or nothing."""
    mots = _en_mots(question)
    # Choices that guess at an unknown word are no better than an abstention.
    if isinstance(lecture, Precision) and lecture.mots_incompris:
        lecture = Abstention(lecture.texte, "incompris", lecture.mots_incompris)
        suite = _vers_la_faq(connaissance, question, lecture)
        # A request for figures keeps its choices.
        chiffree = isinstance(suite, Abstention) and len(mots.split()) > 2
        return None if chiffree else suite
    formes = {forme for forme in _FORMES if _dit(f"faq.{forme}", mots)}
    explicite = bool(formes & _EXPLICITES)
    documentation = documentation_de(connaissance)
    appel = Aiguillage("rechercher_faq", {"question": question})
    if tuple(mots.split()) in documentation.formulations:
        return appel
    if not explicite and (isinstance(lecture, Comprise) or _dit("faq.suite", mots)):
        return None
    if not (trouvailles := documentation.chercher(question)):
        # The tool will decline, and the auditor will see what the FAQ lacks.
        lacune = explicite and isinstance(lecture, Abstention) and not _chiffres(mots)
        return appel if lacune and documentation.faq.entrees else None
    entrees = [documentation.faq.entrees[trouvaille.id] for trouvaille in trouvailles]
    if _chiffres(mots).difference(*(_chiffres(_en_mots(p)) for p in entrees[0].formulations)):
        return None
    couverture = documentation.lexical.couverture(question, trouvailles[0].id)
    if formes & _FORMES_PAR_NATURE[entrees[0].nature] and couverture >= (0.75 if explicite else 1):
        return appel
    if not isinstance(lecture, Abstention):
        return None
    choix = tuple(entree.texte(langue_courante()).question for entree in entrees)
    if couverture >= 0.5 and (explicite or (formes and lecture.code == "incompris")):
        texte = _("La documentation y répond peut-être. Vouliez-vous demander ceci ?")
        return Precision(texte, choix)
    return replace(lecture, suggestions=(choix[0], *lecture.suggestions))


def _chiffres(mots: str) -> set[str]:
    """The words that ask for figures or rows."""
    return set(_motif("faq.donnees").findall(_motif("faq.faux_amis").sub("", mots)))


def _en_mots(texte: str) -> str:
    return f" {' '.join(decouper(texte))} "


def _dit(tournure: str, mots: str) -> bool:
    return _motif(tournure).search(mots) is not None


@cache
def _motif(tournure: str) -> re.Pattern[str]:
    """Compiles a list of `aiguillage.toml`. Each word is matched with the space before it."""
    vocabulaire: Any = lire_toml(Path(__file__).with_suffix(".toml"))
    section, nom = tournure.split(".")
    signes = {"^": "^", "...": r"(?: \w+){0,8}?"}
    phrases = (
        "".join(
            signes.get(mot) or " (?:" + mot.replace("*", r"\w*").replace("#", "[0-9]") + ")"
            for mot in phrase.split()
        )
        for phrase in vocabulaire[section][nom]
    )
    return re.compile(f"(?:{'|'.join(phrases)})(?= )")

"""Recognises a certified question, with its arguments, under small changes of wording."""

import re
from collections.abc import Sequence

from agent.connaissance import Connaissance
from agent.indicateurs.demande import Argument, Demande
from agent.lecteur.grammaire import est_petit
from audit.contexte import Contexte
from data.catalogue.modele import Parametre
from data.catalogue.mots import Jeton, cle_de, decouper, racine

_MOTIFS = {"entier": r"\d{1,9}", "decimal": r"\d+([.,]\d+)?", "date": r"\d{4}-\d\d-\d\d"}


def reconnaitre_certifiee(
    contexte: Contexte, connaissance: Connaissance, question: str
) -> Demande | None:
    jetons = _utiles(question)
    ligne = "".join(f"{racine(jeton.mot)}\n" for jeton in jetons)
    for nom, certifiee in connaissance.catalogue.questions.items():
        for formulation in certifiee.formulations.tous():
            noms, motif = _motif(formulation, list(certifiee.parametres))
            if not jetons or not (trouve := re.fullmatch(motif, ligne)):
                continue
            arguments = []
            for rang, parametre in enumerate(noms, start=1):
                debut, fin = (ligne.count("\n", 0, borne) for borne in trouve.span(rang))
                texte = question[jetons[debut].debut : jetons[fin - 1].fin]
                attendu = certifiee.parametres[parametre]
                if valeur := _valeur(contexte, connaissance, attendu, texte):
                    arguments.append(Argument(nom=parametre, valeur=valeur))
            if len(arguments) == len(noms):
                return Demande(question_certifiee=nom, arguments=arguments)
    return None


def _utiles(texte: str) -> list[Jeton]:
    """Without articles and words of courtesy. `ou`, unlike them, changes a question."""
    return [j for j in decouper(texte) if not est_petit(j.mot) or j.mot in ("ou", "or")]


def _motif(formulation: str, parametres: Sequence[str]) -> tuple[list[str], str]:
    noms, motif = [], ""
    for morceau in re.split(r"(\{\w+\})", formulation):
        if morceau[1:-1] in parametres and morceau.startswith("{"):
            noms.append(morceau[1:-1])
            motif += r"((?:.+\n){1,8}?)"
        else:
            motif += "".join(re.escape(f"{racine(j.mot)}\n") for j in _utiles(morceau))
    return noms, motif


def _valeur(
    contexte: Contexte, connaissance: Connaissance, parametre: Parametre, texte: str
) -> str:
    if parametre.type != "texte":
        return texte.replace(",", ".") if re.fullmatch(_MOTIFS[parametre.type], texte) else ""
    if (axe := connaissance.catalogue.axes.get(parametre.axe)) is None:
        return texte
    proches = connaissance.chercher_valeur(contexte, axe.table, axe.colonne, texte)
    return next((valeur for valeur in proches if cle_de(valeur) == cle_de(texte)), "")

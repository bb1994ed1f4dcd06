"""Runs a demand through the audited door."""

import math
import re
import threading
from dataclasses import dataclass
from datetime import date

from agent.colonnes import decrire_colonnes
from agent.connaissance import Connaissance
from agent.entete import Entete
from agent.indicateurs.compilation import CUMUL, PART, colonne_de_tri, compiler
from agent.indicateurs.demande import Demande, Filtre
from agent.indicateurs.entetes import entetes_du_plan, majuscule
from agent.indicateurs.plan import ECART, VARIATION, Plan, planifier
from agent.indicateurs.termes import choisir_axe, inconnu, invalide
from audit import porte
from audit.contexte import Contexte
from data.catalogue import Axe
from data.catalogue.modele import Parametre
from data.catalogue.mots import developper, mots_de
from data.langue import _
from garde_fous.resultat import Execution, Resultat


@dataclass(frozen=True)
class Calcul:
    """`demande` has its values spelt as stored. A certified question has no `plan`."""

    demande: Demande
    execution: Execution
    entetes: tuple[Entete, ...]
    plan: Plan | None = None
    # The columns of figures worth a chart; the others only support them.
    a_tracer: tuple[str, ...] = ()
    # No row matched, though a count or a total still came back as one row.
    vide: bool = False


def calculer(
    contexte: Contexte,
    connaissance: Connaissance,
    demande: Demande,
    *,
    annulation: threading.Event | None = None,
) -> Calcul:
    def executer(sql: str, parametres: dict[str, object]) -> Execution:
        return porte.executer(
            contexte, sql, origine="catalogue", parametres=parametres, annulation=annulation
        )

    if demande.question_certifiee:
        execution = executer(*_certifiee(contexte, connaissance, demande))
        entetes = _entetes_libres(connaissance, execution.resultat)
        colonnes = zip(execution.resultat["colonnes"], entetes, strict=True)
        a_tracer = tuple(nom for nom, entete in colonnes if entete.role == "mesure")
        return Calcul(demande, execution, entetes, None, a_tracer, not execution.resultat["lignes"])
    demande = demande.avec(
        filtres=[_epeler(contexte, connaissance, filtre) for filtre in demande.filtres],
        cibles=[_epeler(contexte, connaissance, filtre) for filtre in demande.cibles],
    )
    plan = planifier(connaissance, demande)
    demande, compilation = plan.demande, compiler(plan)
    _verifier_dates(contexte, plan)
    execution = executer(compilation.sql, compilation.parametres)
    lignes = execution.resultat["lignes"]
    entetes = entetes_du_plan(plan, compilation.colonnes, lignes)
    vide = _est_vide(plan, compilation.colonnes, execution.resultat)
    chiffres = [n for n, e in zip(compilation.colonnes, entetes, strict=True) if e.role == "mesure"]
    return Calcul(
        demande, execution, entetes, plan, () if vide else _a_tracer(plan, chiffres), vide
    )


def _a_tracer(plan: Plan, chiffres: list[str]) -> tuple[str, ...]:
    demande = plan.demande
    if demande.detail:
        return tuple(nom for nom in chiffres if nom == colonne_de_tri(plan))
    if demande.comparaison == VARIATION and len(demande.periodes) > 1:
        return tuple(chiffres[:1])
    if demande.comparaison in (ECART, VARIATION) and not demande.resume:
        return (ECART if demande.trier_par == ECART else VARIATION,)
    if demande.comparaison in (PART, CUMUL):
        return (str(demande.comparaison),)
    return tuple(chiffres)


def _est_vide(plan: Plan, colonnes: list[str], resultat: Resultat) -> bool:
    lignes = resultat["lignes"]
    if plan.axes or not lignes:
        return not lignes
    decomptes = plan.demande.resume == "compte" or any(m.decompte for m in plan.mesures)
    return all(
        cellule is None or (cellule == 0 and (decomptes or nom == ECART))
        for nom, cellule in zip(colonnes, lignes[0], strict=True)
    )


def _epeler(contexte: Contexte, connaissance: Connaissance, filtre: Filtre) -> Filtre:
    axe = choisir_axe(connaissance, filtre.axe).definition
    if axe is None or axe.type != "texte":
        return filtre
    valeurs = [v for texte in filtre.valeurs for v in _stockees(contexte, connaissance, axe, texte)]
    return filtre.model_copy(update={"valeurs": list(dict.fromkeys(valeurs))})


def _stockees(contexte: Contexte, connaissance: Connaissance, axe: Axe, texte: str) -> list[str]:
    """`saint etienne` is `Saint-Étienne`. Anything else stays as it is, and matches nothing."""
    valeurs = connaissance.valeurs(contexte, axe.table, axe.colonne) or ()
    if texte in valeurs or texte in axe.valeurs:
        return [texte]
    mots = mots_de(texte)
    return (
        [valeur for valeur in valeurs if mots_de(valeur) == mots]
        or [
            valeur
            for valeur, terme in axe.valeurs.items()
            if any(mots_de(nom) == mots for motif in terme.noms() for nom in developper(motif))
        ]
        or [texte]
    )


def _verifier_dates(contexte: Contexte, plan: Plan) -> None:
    """A date kept as `31/12/2025` in a text column would match no period, without an error."""
    connaissance, axes = plan.connaissance, plan.connaissance.catalogue.axes
    noms = [periode.axe for periode in plan.demande.periodes]
    noms += [a.nom.partition(":")[0] if a.definition else "" for a in plan.tous_les_axes if a.grain]
    defauts = [mesure.definition.date for mesure in plan.mesures] if "" in noms else []
    for axe in [axes[nom] for nom in {*noms, *defauts} if nom in axes]:
        if axe.type == "horodatage" and not all(
            re.match(r"\d{4}-\d\d-\d\d|$", valeur)
            for valeur in connaissance.echantillon(contexte, axe.table, axe.colonne)
        ):
            raise invalide(
                _("« {axe} » ne contient pas des dates écrites AAAA-MM-JJ.").format(
                    axe=axe.libelle
                ),
                _("Convertissez cette colonne en dates dans la source."),
            )


def _certifiee(
    contexte: Contexte, connaissance: Connaissance, demande: Demande
) -> tuple[str, dict[str, object]]:
    questions = connaissance.catalogue.questions
    if (question := questions.get(demande.question_certifiee)) is None:
        raise inconnu(demande.question_certifiee, questions)
    arguments = {argument.nom: argument.valeur for argument in demande.arguments}
    reste = demande.avec(question_certifiee="", arguments=[])
    if arguments.keys() != question.parametres.keys() or reste != Demande():
        raise invalide(
            _("Une question certifiée ne prend que ses propres arguments."),
            _("Arguments attendus : {noms}.").format(
                noms=", ".join(question.parametres) or _("aucune")
            ),
        )
    return question.sql.strip(), {
        nom: _argument(contexte, connaissance, parametre, arguments[nom])
        for nom, parametre in question.parametres.items()
    }


def _argument(
    contexte: Contexte, connaissance: Connaissance, parametre: Parametre, texte: str
) -> object:
    try:
        if parametre.type == "date":
            jour = date.fromisoformat(texte)
            return jour.isoformat() if connaissance.structure.dialecte == "sqlite" else jour
        if parametre.type == "texte":
            axe = connaissance.catalogue.axes.get(parametre.axe)
            (valeur,) = _stockees(contexte, connaissance, axe, texte) if axe else [texte]
            return valeur
        nombre = int(texte) if parametre.type == "entier" else float(texte)
        if abs(nombre) < 2**62 and math.isfinite(nombre):
            return nombre
    except ValueError:
        pass
    raise invalide(
        _("« {valeur} » ne convient pas à un argument de type {type}.").format(
            valeur=texte, type=parametre.type
        )
    )


def _entetes_libres(connaissance: Connaissance, resultat: Resultat) -> tuple[Entete, ...]:
    """A certified query's column takes the label of the measure or axis that it is named after."""
    catalogue, entetes = connaissance.catalogue, decrire_colonnes(resultat, [])
    for rang, nom in enumerate(resultat["colonnes"]):
        if mesure := catalogue.mesures.get(nom):
            entetes[rang] = Entete(majuscule(str(mesure.libelle)), "mesure", mesure.unite)
        elif (axe := catalogue.axes.get(nom)) and not axe.temporel:
            entetes[rang] = Entete(majuscule(str(axe.libelle)), "axe")
    return tuple(entetes)

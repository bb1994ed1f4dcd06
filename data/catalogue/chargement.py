"""Puts a source's catalogue together: what is written, what is promoted, what is derived."""

from pathlib import Path

from data.catalogue import derivation
from data.catalogue.certification import fichier_certifiees
from data.catalogue.elagage import elaguer, faute
from data.catalogue.modele import Catalogue, Jointure, Mots
from data.catalogue.mots import cle_de
from data.langue import _
from data.sources import Source
from data.structure import Structure
from data.validation import charger


def fichiers_du_catalogue(source: Source) -> list[Path]:
    return [*filter(None, [source.catalogue]), fichier_certifiees(source.nom)]


def charger_catalogue(source: Source, structure: Structure) -> Catalogue:
    """`structure` is what the role may read: nothing else is left in the catalogue."""
    ecrit = charger(Catalogue, source.catalogue) if source.catalogue else Catalogue()
    if (promues := fichier_certifiees(source.nom)).exists():
        questions = {**ecrit.questions, **charger(Catalogue, promues).questions}
        ecrit = ecrit.model_copy(update={"questions": questions})
    derive = (
        derivation.deriver(structure)
        if ecrit.completer
        else Catalogue(
            jointures=derivation.jointures(structure), masques=derivation.masques(structure)
        )
    )
    _verifier_renvois(ecrit, derive)
    return _completer(elaguer(ecrit, structure), derive)


def _verifier_renvois(ecrit: Catalogue, derive: Catalogue) -> None:
    axes, mesures = {**derive.axes, **ecrit.axes}, {**derive.mesures, **ecrit.mesures}
    vers_axes = [
        *(mesure.date for mesure in ecrit.mesures.values()),
        *(axe.parent for axe in ecrit.axes.values()),
        *(p.axe for question in ecrit.questions.values() for p in question.parametres.values()),
    ]
    vers_mesures = [ecrit.mesure_par_defaut]
    vers_mesures += [nom for axe in ecrit.axes.values() for nom in (axe.montant, axe.quantite)]
    inconnus = ({*vers_axes} - {*axes} | {*vers_mesures} - {*mesures}) - {""}
    if inconnus:
        raise faute(_("mesure ou axe inconnu : {noms}.").format(noms=", ".join(sorted(inconnus))))


def _completer(ecrit: Catalogue, derive: Catalogue) -> Catalogue:
    """What is written wins over what is derived, by name, by column and by word."""
    colonnes = {(axe.table, axe.colonne) for axe in ecrit.axes.values()}
    termes = (*ecrit.mesures.values(), *ecrit.axes.values())
    pris = {cle_de(nom) for terme in termes for nom in terme.noms()}
    axes, mesures = dict(ecrit.axes), dict(ecrit.mesures)

    def restants(mots: Mots) -> dict[str, Mots]:
        return {"synonymes": Mots(communs=[m for m in mots.tous() if cle_de(m) not in pris])}

    for nom, axe in derive.axes.items():
        remplace = ecrit.entite(axe.table) if axe.entite else (axe.table, axe.colonne) in colonnes
        if not remplace:
            axes.setdefault(nom, axe.model_copy(update=restants(axe.synonymes)) if pris else axe)
    for nom, mesure in derive.mesures.items():
        if mesure.variantes or not ecrit.decompte(mesure.table):
            reduite = mesure.model_copy(update=restants(mesure.synonymes)) if pris else mesure
            mesures.setdefault(nom, reduite)

    def extremites(jointure: Jointure) -> tuple[str, str]:
        return jointure.table, jointure.table_cible

    ecrites = {extremites(jointure) for jointure in ecrit.jointures}
    jointures = [*ecrit.jointures, *(j for j in derive.jointures if extremites(j) not in ecrites)]
    return ecrit.model_copy(
        update={
            "axes": axes,
            "mesures": mesures,
            "jointures": jointures,
            "mots_neutres": Mots(communs=[*ecrit.mots_neutres.tous(), *derive.mots_neutres.tous()]),
            "masques": [*ecrit.masques, *derive.masques],
        }
    )

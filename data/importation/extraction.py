"""Cuts a table's named columns out of its grid, and reports all that it leaves behind."""

import re
from collections.abc import Sequence

import numpy as np

from data.importation import hors_donnees
from data.importation.colonnes import ColonneBrute, Rangs, abreger, enumerer
from data.importation.disposition import Ligne, Tableau
from data.importation.modeles import ErreurImport, Grille, Options, Remarque
from data.importation.noms import nommer_colonnes, noms_uniques
from data.langue import _

# A header that stops this many fields short of most rows leaves a repeated group unnamed.
_GROUPE_REPETE = 3


def extraire_colonnes(
    grille: Grille, tableau: Tableau, options: Options, remarques: list[Remarque]
) -> tuple[list[ColonneBrute], dict[str, str]]:
    """The columns, and the descriptions that the sheet gives to some of them."""
    _signaler_entete(tableau, options, remarques)
    rangs = _lignes_de_donnees(grille, tableau, options, remarques)
    rangs = _controler_largeurs(grille, tableau, rangs, options, remarques)
    noms, descriptions = nommer_colonnes(grille, tableau)
    valeurs = {
        position: hors_donnees.extraire(colonne, rangs)
        for position, colonne in enumerate(grille.cellules.columns)
    }
    gardees = [p for p, colonne in valeurs.items() if p in noms or colonne.null_count < len(rangs)]
    if vides := [position + 1 for position in valeurs if position not in gardees]:
        message = _("Colonnes vides et sans nom, ignorées : {colonnes}.")
        remarques.append(Remarque(message.format(colonnes=enumerer(vides))))
    uniques = noms_uniques(
        [noms.get(position, "") for position in gardees], remarques if tableau.entete else []
    )
    descriptions |= dict.fromkeys(grille.pourcentages, _("fraction : 0,125 vaut 12,5 %"))
    if fractions := [n for p, n in zip(gardees, uniques, strict=True) if p in grille.pourcentages]:
        message = _("Les pourcentages sont des fractions (0,125 pour 12,5 %) dans : {colonnes}.")
        remarques.append(Remarque(message.format(colonnes=enumerer(fractions))))
    if grille.separateur and len(uniques) == 1 and re.search(r"[;,|]|\s.*\s", uniques[0]):
        remarques.append(Remarque(_("Une seule colonne a été trouvée."), "--separateur"))
    numeros = rangs + 1
    colonnes = {
        position: ColonneBrute(nom, valeurs[position], numeros, position in grille.fractionnaires)
        for position, nom in zip(gardees, uniques, strict=True)
    }
    return list(colonnes.values()), {
        c.nom: descriptions[p] for p, c in colonnes.items() if p in descriptions
    }


def _citer(lignes: Sequence[Ligne]) -> dict[str, str]:
    return {
        "lignes": enumerer([ligne.rang + 1 for ligne in lignes]),
        "texte": abreger(" ".join(lignes[0].cellules.values())),
    }


def _signaler_entete(tableau: Tableau, options: Options, remarques: list[Remarque]) -> None:
    if tableau.preambule:
        message = _("Lignes ignorées au-dessus du tableau : {lignes} (« {texte} »).")
        remarques.append(Remarque(message.format(**_citer(tableau.preambule)), "--ligne-entete"))
    if not tableau.entete and options.ligne_entete is None:
        message = _("Aucun en-tête trouvé : les données commencent à la ligne {ligne}.")
        remarques.append(Remarque(message.format(ligne=tableau.donnees[0] + 1), "--ligne-entete"))
    if len(tableau.entete) > 1:
        message = _("L'en-tête occupe les lignes {lignes}.")
        remarques.append(Remarque(message.format(**_citer(tableau.entete)), "--hauteur-entete"))
    if tableau.precisions:
        message = _(
            "Lignes d'unités ou de détails ignorées sous l'en-tête : {lignes} (« {texte} »)."
        )
        remarques.append(Remarque(message.format(**_citer(tableau.precisions)), "--hauteur-entete"))


def _lignes_de_donnees(
    grille: Grille, tableau: Tableau, options: Options, remarques: list[Remarque]
) -> Rangs:
    def signaler(message: str, rangs: Sequence[int] | Rangs, option: str = "") -> None:
        if len(rangs):
            numeros = enumerer([int(rang) + 1 for rang in rangs[:20]])
            remarques.append(Remarque(message.format(lignes=numeros), option))

    rangs = tableau.donnees
    if not len(rangs):
        remarques.append(Remarque(_("Le tableau n'a qu'un en-tête, sans ligne de données.")))
        return rangs
    if not options.tout_garder and (notes := hors_donnees.notes_finales(grille, tableau)):
        message = _("Notes ignorées sous le tableau, aux lignes {lignes} (« {texte} »).")
        remarques.append(Remarque(message.format(**_citer(notes)), "--tout-garder"))
        rangs = rangs[: -len(notes)]
    signaler(_("Lignes vides ignorées : {lignes}."), rangs[:-1][np.diff(rangs) > 1] + 1)
    if options.tout_garder:
        return rangs
    repetes = hors_donnees.entetes_repetes(grille, tableau, rangs)
    signaler(_("En-tête répété, ignoré aux lignes {lignes}."), repetes, "--tout-garder")
    rangs = _sans(rangs, repetes)
    totaux, douteux = hors_donnees.totaux(grille, tableau, rangs)
    message = _("Totaux ignorés aux lignes {lignes} : ils fausseraient les sommes.")
    signaler(message, totaux, "--tout-garder")
    message = _(
        "Lignes gardées, mais qui sont peut-être des totaux à exclure des sommes : {lignes}."
    )
    signaler(message, douteux)
    return _sans(rangs, totaux)


def _sans(rangs: Rangs, exclus: Sequence[int] | Rangs) -> Rangs:
    return np.delete(rangs, np.searchsorted(rangs, exclus)) if len(exclus) else rangs


def _controler_largeurs(
    grille: Grille, tableau: Tableau, rangs: Rangs, options: Options, remarques: list[Remarque]
) -> Rangs:
    """One separator too many shifts the rest of a row into the wrong columns."""
    if not grille.irregulieres or not len(rangs):
        return rangs
    champs = np.full(len(grille.cellules), grille.largeur)
    champs[list(grille.irregulieres)] = list(grille.irregulieres.values())
    attendus = max((champs[ligne.rang] for ligne in tableau.entete), default=grille.largeur)
    nommes = max((max(ligne.cellules) + 1 for ligne in tableau.entete), default=attendus)
    if len(courtes := rangs[champs[rangs] < nommes]):
        message = _("Lignes trop courtes, complétées par des cellules vides : {lignes}.")
        remarques.append(Remarque(message.format(lignes=enumerer((courtes[:20] + 1).tolist()))))
    debordent = np.zeros(len(grille.cellules), bool)
    for colonne in grille.cellules.columns[attendus:]:
        debordent |= colonne.is_valid().to_numpy()
    longues = rangs[debordent[rangs]]
    # An empty extra field may be the true last one, pushed along by a separator in a value.
    if len(douteuses := rangs[(champs[rangs] > max(attendus, grille.largeur)) & ~debordent[rangs]]):
        message = _("Lignes avec des séparateurs en trop, à vérifier : {lignes}.")
        remarques.append(Remarque(message.format(lignes=enumerer((douteuses[:20] + 1).tolist()))))
    if not len(longues):
        return rangs
    numeros = enumerer((longues[:20] + 1).tolist())
    if options.lignes_longues == "ignorer":
        message = _("Lignes plus longues que l'en-tête, ignorées : {lignes}.")
        remarques.append(Remarque(message.format(lignes=numeros), "--lignes-longues"))
        return _sans(rangs, longues)
    if options.lignes_longues or np.median(champs[rangs]) >= attendus + _GROUPE_REPETE:
        message = _("Lignes plus longues que l'en-tête, gardées entières : {lignes}.")
        remarques.append(Remarque(message.format(lignes=numeros), "--lignes-longues"))
        return rangs
    message = _(
        "La ligne {ligne} a {champs} champs au lieu de {attendus} : un séparateur dans une valeur "
        "a pu décaler ses colonnes (lignes concernées : {lignes})."
    )
    raise ErreurImport(
        "ligne_longue",
        message.format(
            ligne=longues[0] + 1, champs=champs[longues[0]], attendus=attendus, lignes=numeros
        ),
        _("Mettez cette valeur entre guillemets, ou choisissez de garder ou d'ignorer ces lignes."),
        "--lignes-longues",
    )

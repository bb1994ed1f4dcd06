"""Cuts a table's named columns out of its grid, and reports all that it leaves behind."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from data.annotations import Annotation
from data.importation.colonnes import ColonneBrute, Rangs, abreger, citer_lignes, enumerer, extraire
from data.importation.disposition import Ligne, ZoneDeDonnees
from data.importation.hors_donnees import entetes_repetes, notes_finales
from data.importation.mise_a_plat import mettre_a_plat
from data.importation.modeles import ErreurImport, Grille, Options, Remarque
from data.importation.nombres import est_une_monnaie
from data.importation.noms import nommer_colonnes, noms_uniques
from data.importation.releve import Releve
from data.importation.unites import FRACTION
from data.langue import _

# A header that stops this many fields short of most rows leaves a repeated group unnamed.
_GROUPE_REPETE = 3


def extraire_colonnes(
    grille: Grille, tableau: ZoneDeDonnees, options: Options, remarques: list[Remarque]
) -> list[ColonneBrute]:
    _signaler_entete(grille, tableau, options, remarques)
    noms, entetes = nommer_colonnes(grille, tableau)
    rangs = _lignes_de_donnees(grille, tableau, options, remarques)
    plat = mettre_a_plat(Releve(grille, tableau, noms, rangs), options, remarques)
    rangs = _controler_largeurs(grille, tableau, plat.rangs, options, remarques)
    valeurs = {p: extraire(colonne, rangs) for p, colonne in enumerate(plat.cellules.columns)}
    gardees = [p for p, colonne in valeurs.items() if p in noms or colonne.null_count < len(rangs)]
    places = grille.cellules.column_names
    if vides := [int(places[position]) + 1 for position in valeurs if position not in gardees]:
        message = _("Colonnes vides et sans nom, ignorées : {colonnes}.")
        remarques.append(Remarque(message.format(colonnes=enumerer(vides))))
    uniques = noms_uniques(
        [noms.get(position, "") for position in gardees], remarques if tableau.entete else []
    )
    if grille.separateur and len(uniques) == 1 and re.search(r"[;,|]|\s.*\s", uniques[0]):
        remarques.append(Remarque(_("Une seule colonne a été trouvée."), "--separateur"))
    numeros = grille.numeros(rangs)
    colonnes = [
        ColonneBrute(
            nom,
            valeurs[position],
            numeros,
            fractionnaire=position in grille.fractionnaires,
            duree=position in grille.durees,
            entete=entetes.get(position, Annotation()),
        )
        for position, nom in zip(gardees, uniques, strict=True)
    ]
    ajouts = [ColonneBrute("Groupe", extraire(groupe, rangs), numeros) for groupe in plat.groupes]
    for index, position in enumerate(gardees):
        colonnes[index], *devise = _selon_les_formats(
            colonnes[index], grille.unites.get(position, {}), rangs, remarques
        )
        ajouts += devise
    # Last, so that the file's own columns keep their names and places.
    libres = noms_uniques([colonne.nom for colonne in colonnes + ajouts], [])[len(colonnes) :]
    return colonnes + [replace(ajout, nom=nom) for ajout, nom in zip(ajouts, libres, strict=True)]


def _selon_les_formats(
    colonne: ColonneBrute, formats: Mapping[str, Rangs], rangs: Rangs, remarques: list[Remarque]
) -> Iterator[ColonneBrute]:
    """The column with the unit that its format shows, then a column of units if they differ."""
    masques = {u: m for u, lignes in formats.items() if (m := np.isin(rangs, lignes)).any()}
    if len(masques) < 2:
        yield replace(colonne, unite=next(iter(masques), ""))
        return
    signes = ["%" if unite == FRACTION else unite for unite in masques]
    message = _(
        "« {colonne} » : les formats des cellules montrent plusieurs unités ({unites}). Une "
        "colonne ajoutée donne celle de chaque ligne."
    )
    remarques.append(Remarque(message.format(colonne=colonne.nom, unites=enumerer(signes))))
    unites = np.full(len(rangs), None)
    for masque, signe in zip(masques.values(), signes, strict=True):
        unites[masque] = signe
    nom = "Devise" if all(map(est_une_monnaie, signes)) else "Unité"
    yield colonne
    yield ColonneBrute(nom, pa.chunked_array([unites], pa.string()), colonne.numeros)


def _citer(grille: Grille, lignes: Sequence[Ligne]) -> dict[str, str]:
    return {
        "lignes": citer_lignes(grille.numeros([ligne.rang for ligne in lignes])),
        "texte": abreger(" ".join(lignes[0].cellules.values())),
    }


def _signaler_entete(
    grille: Grille, tableau: ZoneDeDonnees, options: Options, remarques: list[Remarque]
) -> None:
    def signaler(message: str, lignes: Sequence[Ligne], option: str) -> None:
        remarques.append(Remarque(message.format(**_citer(grille, lignes)), option))

    if tableau.preambule:
        message = _("Lignes ignorées au-dessus du tableau : {lignes} (« {texte} »).")
        signaler(message, tableau.preambule, "--ligne-entete")
    if not tableau.entete and options.ligne_entete is None:
        message = _("Aucun en-tête trouvé : les données commencent à la ligne {ligne}.")
        premiere = grille.numeros(tableau.donnees[:1])[0]
        remarques.append(Remarque(message.format(ligne=premiere), "--ligne-entete"))
    if len(tableau.entete) > 1:
        signaler(_("L'en-tête occupe les lignes {lignes}."), tableau.entete, "--hauteur-entete")
    if tableau.precisions:
        message = _(
            "Lignes d'unités ou de détails ignorées sous l'en-tête : {lignes} (« {texte} »)."
        )
        signaler(message, tableau.precisions, "--hauteur-entete")


def _lignes_de_donnees(
    grille: Grille, tableau: ZoneDeDonnees, options: Options, remarques: list[Remarque]
) -> Rangs:
    rangs = tableau.donnees
    if not len(rangs):
        remarques.append(Remarque(_("Le tableau n'a qu'un en-tête, sans ligne de données.")))
        return rangs
    if not options.tout_garder and (notes := notes_finales(grille, tableau)):
        message = _("Notes ignorées sous le tableau, aux lignes {lignes} (« {texte} »).")
        remarques.append(Remarque(message.format(**_citer(grille, notes)), "--tout-garder"))
        rangs = rangs[: -len(notes)]
    if len(vides := rangs[:-1][np.diff(rangs) > 1] + 1):
        message = _("Lignes vides ignorées : {lignes}.")
        remarques.append(
            Remarque(message.format(lignes=enumerer(grille.numeros(vides[:20]).tolist())))
        )
    if options.tout_garder or not len(repetes := entetes_repetes(grille, tableau, rangs)):
        return rangs
    message = _("En-tête répété, ignoré aux lignes {lignes}.")
    numeros = citer_lignes(grille.numeros(repetes))
    remarques.append(Remarque(message.format(lignes=numeros), "--tout-garder"))
    return _sans(rangs, repetes)


def _sans(rangs: Rangs, exclus: Sequence[int] | Rangs) -> Rangs:
    return np.delete(rangs, np.searchsorted(rangs, exclus)) if len(exclus) else rangs


def _controler_largeurs(
    grille: Grille,
    tableau: ZoneDeDonnees,
    rangs: Rangs,
    options: Options,
    remarques: list[Remarque],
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
        toutes = citer_lignes(longues + 1)
        remarques.append(Remarque(message.format(lignes=toutes), "--lignes-longues"))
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

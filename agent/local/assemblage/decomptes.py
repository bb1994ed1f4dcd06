"""What `combien de …` counts: the rows of a table, those with some activity, or units."""

from agent.indicateurs.termes import COMPTE, date_de_la_table
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris, Segment
from data.catalogue import Axe
from data.catalogue.expressions import colonne_sql
from data.langue import _


def mesure_comptee(brouillon: Brouillon, nom: Segment) -> str:
    if (axe := brouillon.axe(nom)) is None:
        raise Incompris(nom)
    _verifier_valeur_comptee(brouillon, nom)
    voisins = (nom.precedent, nom.precedent.precedent, nom.suivant, nom.suivant.suivant)
    distincts = [voisin.prendre() for voisin in voisins if voisin.est("distinct")]
    en_unites = axe.quantite and (nom.est("valeur") or axe.quantite in nom.noms("mesure"))
    if en_unites and not distincts and _compte_des_unites(brouillon, nom, axe):
        return axe.quantite
    portee = _portee(brouillon, axe)
    connue = None
    if axe.entite:
        connue = _actifs(brouillon, axe, portee) if portee else _decompte(brouillon, axe)
    return connue or ":".join(filter(None, (COMPTE, brouillon.nom_d_axe(nom), portee)))


def _verifier_valeur_comptee(brouillon: Brouillon, nom: Segment) -> None:
    """`combien de retours` counts orders by their status; `combien de boutiques` does not."""
    catalogue = brouillon.catalogue
    if not nom.est("valeur") or catalogue.completer or brouillon.filtre_d_office(nom.valeur):
        return
    decompte = catalogue.mesures.get(catalogue.decompte(nom.choisi.table) or "")
    statuts = any(brouillon.filtre_d_office(axe) for axe in catalogue.axes)
    if statuts and decompte and decompte.date and nom.pluriel:
        raise Incompris(nom)


def ouvrir_les_filtres_d_office(brouillon: Brouillon, mesure: str) -> None:
    nommes = {groupe.axe for groupe in brouillon.groupes}
    brouillon.axes_ouverts += [
        nom
        for nom in brouillon.catalogue.axes
        if nom not in nommes and brouillon.filtre_d_office(nom, mesure)
    ]


def _decompte(brouillon: Brouillon, axe: Axe) -> str | None:
    """The count of a table, by the date that the question names if the catalogue has one."""
    catalogue = brouillon.catalogue
    dates = {brouillon.date, *(s.valeur.periode.axe for s in brouillon.phrase.tous("periode"))} - {
        ""
    }
    datees = (
        nom
        for nom, mesure in catalogue.mesures.items()
        if (mesure.table, mesure.expression, mesure.filtre) == (axe.table, "COUNT(*)", "")
        and {mesure.date} == dates
    )
    return next(datees, catalogue.decompte(axe.table))


def _actifs(brouillon: Brouillon, axe: Axe, portee: str) -> str | None:
    """The catalogue's own measure for the rows that have some activity, if it has one."""
    catalogue, activite = brouillon.catalogue, brouillon.mesure(portee).definition
    voulues = [
        (
            f"COUNT(DISTINCT {colonne_sql(lien.table, lien.colonnes[0])})",
            activite.filtre,
            activite.date,
        )
        for lien in catalogue.jointures
        if (lien.table, lien.table_cible) == (activite.table, axe.table)
    ]
    return next(
        (n for n, m in catalogue.mesures.items() if (m.expression, m.filtre, m.date) in voulues),
        None,
    )


def _hors_de_la_table(brouillon: Brouillon, table: str) -> list[str]:
    """The tables that filters and axes name, of which a row of `table` has many rows."""
    noms = [groupe.axe for groupe in brouillon.groupes]
    noms += [brouillon.nom_d_axe(nom) for nom in brouillon.phrase.de_role("axe", "classe")]
    noms += [*brouillon.base.axes, *(filtre.axe for filtre in brouillon.base.filtres)]
    return [brouillon.table(nom) for nom in noms if not brouillon.sans_lignes_multiples(table, nom)]


def _temporelle(brouillon: Brouillon) -> bool:
    """Whether the question speaks of time without saying by which date."""
    phrase = brouillon.phrase
    periodes = [s.valeur.periode for s in phrase.tous("periode")] or brouillon.base.periodes
    grains = [s for s in phrase.tous("grain", "frequence") if ":" not in s.valeur]
    return not brouillon.date and bool(any(not periode.axe for periode in periodes) or grains)


def _compte_des_unites(brouillon: Brouillon, nom: Segment, axe: Axe) -> bool:
    """`combien de vélos` counts units once something moves, and references in the catalogue."""
    phrase = brouillon.phrase
    verbes = phrase.tous("verbe")
    if any(axe.quantite in verbe.noms("verbe") for verbe in verbes):
        return True
    if any(verbe.choisi.table == axe.table for verbe in verbes):
        return False
    if verbes and not any(brouillon.mesure(verbe.valeur).definition.filtre for verbe in verbes):
        ouvrir_les_filtres_d_office(brouillon, axe.quantite)  # Ordered, and not only sold.
    ailleurs = [
        t
        for s in phrase.de_role("support", "porteur")
        if s.est("axe") and (t := s.choisi.table) != axe.table
    ]
    if verbes or ailleurs or _hors_de_la_table(brouillon, axe.table) or nom.role == "seuil":
        return True
    if not nom.est("valeur") or _temporelle(brouillon):
        return nom.est("valeur")
    unites = brouillon.catalogue.mesures[axe.quantite].libelle
    lignes = _("nombre de {choses}").format(choses=axe.au_pluriel())
    message = _("« {texte} » peut désigner plusieurs choses.").format(texte=nom.texte)
    entier = phrase.fondre(
        nom.precedent if nom.precedent.est("nombre", "combien") else nom, nom, "", ""
    )
    raise Doute(
        message,
        [phrase.remplacee(entier, f"{mesure} ({nom.texte})") for mesure in (unites, lignes)],
    )


def _portee(brouillon: Brouillon, axe: Axe) -> str:
    """The measure whose rows a value must appear in to be counted: `clients ayant commandé`."""
    catalogue, phrase = brouillon.catalogue, brouillon.phrase
    for verbe in phrase.tous("verbe"):
        if not brouillon.unique(axe.table, verbe.choisi.table):
            return axe.quantite if axe.quantite in verbe.noms("verbe") else str(verbe.valeur)
    propre = catalogue.mesures.get(catalogue.decompte(axe.table) or "")
    if propre and propre.date and axe.entite:
        return ""
    supports = [s.choisi.table for s in phrase.de_role("support", "existence") if s.est("axe")]
    tables = [table for table in supports if not brouillon.unique(axe.table, table)]
    if _temporelle(brouillon):
        tables += [
            t
            for t in _hors_de_la_table(brouillon, axe.table)
            if date_de_la_table(brouillon.connaissance, t)
        ]
    return next(filter(None, map(catalogue.decompte, tables)), "")

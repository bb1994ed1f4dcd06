"""A demand as a question in words. Two demands that differ read differently."""

from collections.abc import Mapping

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier, formules
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import CONTRIBUTION, CUMUL, ECART, PART, VARIATION, Demande, Seuil
from agent.indicateurs.libelles import Libelles, majuscule
from agent.indicateurs.termes import AxeChoisi, choisir_axe
from data.formats import formater_liste
from data.langue import N_, _

_COMPARAISONS = {
    PART: N_("{mesure} en % du total"),
    CUMUL: N_("cumul de {mesure}"),
    VARIATION: N_("variation de {mesure}"),
}


def conditions_de(demande: Demande) -> list[x.Expression]:
    parmi = [(x.Parmi(f.axe, tuple(f.valeurs)), f.exclure) for f in demande.filtres]
    autres = map(formules.lire, demande.conditions)
    return [*(x.Non(condition) if exclure else condition for condition, exclure in parmi), *autres]


def mesures_de(connaissance: Connaissance, demande: Demande) -> list[x.Expression]:
    return [formules.lire(mesure, connaissance.catalogue.mesures) for mesure in demande.mesures]


def dire_les_periodes(connaissance: Connaissance, demande: Demande) -> str:
    periodes = demande.periodes
    if demande.comparaison == ECART and len({periode.axe for periode in periodes}) == 1:
        # The latest is the subject, in whichever order they came.
        periodes = sorted(periodes, key=lambda periode: str(periode.debut or ""), reverse=True)

    def dire(rang: int) -> str:
        periode = periodes[rang]
        texte = calendrier.nommer_periode(periode) if rang else calendrier.situer_periode(periode)
        return f"{texte} ({Libelles(connaissance).terme(periode.axe)})" if periode.axe else texte

    dites = [*map(dire, range(len(periodes)))]
    return " vs ".join(dites) if demande.comparaison == ECART else formater_liste(dites)


def dire_le_seuil(connaissance: Connaissance, seuil: Seuil) -> str:
    libelles = Libelles(connaissance)
    gauche, droite = (
        formules.lire(cote, connaissance.catalogue.mesures)
        if isinstance(cote, str)
        else x.Nombre(cote)
        for cote in (seuil.mesure, seuil.valeur)
    )
    if courte := {ECART: _("écart"), VARIATION: _("variation")}.get(seuil.mesure):
        return f"{courte} {seuil.operateur} {libelles.mesure(droite)}"
    test = x.Operation(seuil.operateur, gauche, droite)
    return libelles.condition(test) if seuil.par_ligne else libelles.mesure(test)


def dire_la_portee(connaissance: Connaissance, demande: Demande) -> list[str]:
    """Its period, then its filters."""
    conditions = map(Libelles(connaissance).condition, conditions_de(demande))
    quand = " vs ".join([dire_les_periodes(connaissance, demande), *demande.contre]).strip()
    return [*filter(None, [quand, *conditions])]


def _classement(demande: Demande, axes: list[AxeChoisi]) -> str:
    """`top 10 des clients`; with a name that has no sure plural, `Raison sociale : top 10`."""
    tete = _("flop {nombre}") if demande.ordre == "asc" else _("top {nombre}")
    tete = tete.format(nombre=demande.limite) if demande.limite else _("liste")
    if not all(axe.pluriel for axe in axes):
        noms = formater_liste([axe.libelle for axe in axes])
        return _("{colonne} : {valeur}").format(colonne=noms, valeur=tete)
    modele = _("{tete} des {choses}") if demande.limite else _("liste des {choses}")
    return modele.format(tete=tete, choses=formater_liste([axe.pluriel for axe in axes]))


def enoncer(
    connaissance: Connaissance, demande: Demande, mots: Mapping[str, str] | None = None
) -> str:
    libelles = Libelles(connaissance, mots)
    mesure = formater_liste([libelles.mesure(m) for m in mesures_de(connaissance, demande)])
    if modele := _COMPARAISONS.get(demande.comparaison or ""):
        mesure = _(modele).format(mesure=mesure)
    axes = [choisir_axe(connaissance, nom) for nom in demande.axes[: 1 if demande.detail else None]]
    classes = [axe for axe in axes if axe.nom != demande.limite_par]
    if axes and (demande.limite or demande.detail or not mesure):
        sujet = _classement(demande, classes)
        texte = _("{mesure} par {axe}").format(mesure=sujet, axe=mesure) if mesure else sujet
        for axe in (axe for axe in axes if axe not in classes):
            texte += " " + _("pour chaque {axe}").format(axe=axe.libelle)
    elif axes:
        texte = _("{mesure} par {axe}").format(
            mesure=mesure, axe=formater_liste([a.libelle for a in axes])
        )
    else:
        texte = mesure
    portee = dire_la_portee(connaissance, demande)
    seuils = [_("avec {nom}").format(nom=dire_le_seuil(connaissance, s)) for s in demande.seuils]
    tris = {VARIATION: _("en %"), CONTRIBUTION: _("selon leur contribution")}
    croissant = _("par ordre croissant") * (demande.ordre == "asc" and not demande.limite)
    suite = [*portee[1:], *seuils, tris.get(demande.trier_par), croissant]
    return majuscule(", ".join(filter(None, [" ".join([texte, *portee[:1]]), *suite])))

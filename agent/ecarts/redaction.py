"""A decomposition in headers and sentences. Each figure is a cell, and keeps the way back to it."""

from collections.abc import Sequence
from dataclasses import replace

from agent.ecarts.decomposition import CITES, MEMBRE, NATURE, Decomposition
from agent.indicateurs import Calcul
from agent.indicateurs.favorable import sens_des_valeurs
from agent.indicateurs.libelles import majuscule
from agent.indicateurs.redaction import Cellule, Redige, enumerer, remplir
from agent.question.issue import Obtenu
from agent.resultats.colonnes import ecrire_cellule
from agent.resultats.entete import Entete
from data.formats import formater_liste
from data.langue import N_, _

_NATURES = {
    "baisse": N_("en baisse"),
    "hausse": N_("en hausse"),
    "nouveau": N_("nouveau venu"),
    "perdu": N_("disparu"),
    "stable": N_("inchangé"),
}
_NATURES_AU_BUDGET = {
    "baisse": N_("en dessous"),
    "hausse": N_("au-dessus"),
    "nouveau": N_("sans budget"),
    "perdu": N_("sans réalisé"),
    "stable": N_("sans écart"),
}
_EFFETS = {
    "volume": N_("effet volume"),
    "prix": N_("effet prix"),
    "mix": N_("effet mix"),
    "taux": N_("effet taux"),
}


def _natures(decomposition: Decomposition) -> dict[str, str]:
    mots = _NATURES_AU_BUDGET if decomposition.plan.demande.contre else _NATURES
    return {nature: _(mot) for nature, mot in mots.items()}


def entetes_des_parts(total: Calcul, decomposition: Decomposition) -> tuple[Entete, ...]:
    axe, lignes = decomposition.axe, decomposition.parts.resultat["lignes"]
    membres = [lignes[rang][MEMBRE] for sens in (-1, 1) for rang in decomposition.nommes(sens)]
    noms = {m: axe.nommer(m) for m in membres if m is not None and axe.nommer(m) != m}
    ecart = total.entetes[2]
    valeur, reference = ecart.compare or (1, 0)
    periodes, unite = [total.entetes[rang].serie for rang in (reference, valeur)], ecart.unite
    sens = sens_des_valeurs(decomposition.plan, axe, filter(None, membres))
    if decomposition.taux:
        chiffres = [
            *(Entete(_("Poids ({periode})").format(periode=p), "mesure", "%") for p in periodes),
            *(Entete(majuscule(_(_EFFETS[nom])), "mesure", unite) for nom in ("mix", "taux")),
        ]
    else:
        chiffres = [Entete(majuscule(periode), "mesure", unite) for periode in periodes]
    return (
        Entete(majuscule(axe.libelle), "axe", valeurs=noms, sens_des_valeurs=sens),
        Entete(_("Mouvement"), "axe", valeurs=_natures(decomposition)),
        Entete(_("Valeurs regroupées"), "mesure", regroupe=True),
        *chiffres,
        _entete_de_l_ecart(total),
    )


def entetes_des_effets(total: Calcul) -> tuple[Entete, ...]:
    noms = {nom: majuscule(_(libelle)) for nom, libelle in _EFFETS.items()}
    return Entete(_("Effet"), "axe", valeurs=noms), _entete_de_l_ecart(total)


def _entete_de_l_ecart(total: Calcul) -> Entete:
    return replace(total.entetes[2], compare=None, cascade=True)


def dementir(suppose: int, constate: int, *, budget: bool) -> str:
    if not suppose or suppose == constate:
        return ""
    if budget:
        return {
            1: _("Le réalisé n'est pas en dessous du budget, mais au-dessus."),
            0: _("Le réalisé est égal au budget."),
            -1: _("Le réalisé n'est pas au-dessus du budget, mais en dessous."),
        }[constate]
    if not constate:
        return _("Il n'y a ni hausse ni baisse.")
    if constate > 0:
        return _("Ce n'est pas une baisse, mais une hausse.")
    return _("Ce n'est pas une hausse, mais une baisse.")


def dire_les_parts(decomposition: Decomposition, parts: Obtenu, sens: int) -> Redige:
    """The side that the whole went comes first."""

    def citer(rang: int) -> Redige:
        ligne = parts.execution.resultat["lignes"][rang]
        nature = f", {_natures(decomposition)[ligne[NATURE]]}" * (
            ligne[NATURE] in ("nouveau", "perdu")
        )
        nom = decomposition.axe.nommer(ligne[MEMBRE])[:80]
        return Redige(f"{nom} (") + _ecart(parts, rang) + f"{nature})"

    modeles = {-1: _("En baisse : {parts}."), 1: _("En hausse : {parts}.")}
    if decomposition.plan.demande.contre:
        modeles = {-1: _("En dessous : {parts}."), 1: _("Au-dessus : {parts}.")}
    if decomposition.taux:
        modeles = {-1: _("Tirent vers le bas : {parts}."), 1: _("Tirent vers le haut : {parts}.")}
    redige = Redige(_("L'écart par {axe}.").format(axe=decomposition.axe.libelle))
    for cote in (sens or 1, -(sens or 1)):
        if rangs := decomposition.nommes(cote)[:CITES]:
            redige = redige + " " + remplir(modeles[cote], parts=enumerer([*map(citer, rangs)]))
    return redige


def dire_les_effets(effets: Obtenu) -> Redige:
    dits = [
        Redige(f"{_(_EFFETS[ligne[0]])} ") + _ecart(effets, rang)
        for rang, ligne in enumerate(effets.execution.resultat["lignes"])
    ]
    return remplir(_("Le même écart, par effet : {effets}."), effets=enumerer(dits))


def _ecart(obtenu: Obtenu, rang: int) -> Redige:
    valeur = obtenu.execution.resultat["lignes"][rang][-1]
    texte = ecrire_cellule(valeur, obtenu.entetes[-1])
    return Redige(texte, [Cellule(0, len(texte), rang, len(obtenu.entetes) - 1)])


def dire_la_methode(decomposition: Decomposition) -> Sequence[str]:
    phrases = [
        _("Les parts s'additionnent à l'écart : elles disent où il se trouve, pas sa cause.")
    ]
    if len(decomposition.essayes) > 1:
        phrases.append(
            _(
                "Axes essayés : {axes}. Celui retenu est celui où quelques valeurs portent le plus "
                "de l'écart, au-delà de leur poids."
            ).format(axes=formater_liste([*decomposition.essayes]))
        )
    if decomposition.effets and decomposition.taux:
        phrases.append(
            _(
                "L'effet mix vient du poids de chaque {axe}, l'effet taux de sa propre valeur."
            ).format(axe=decomposition.axe_du_mix)
        )
    elif decomposition.effets:
        phrases.append(
            _(
                "L'effet volume est l'écart de quantité à l'ancien prix moyen ; l'effet prix, "
                "celui du montant par unité de chaque {axe} ; l'effet mix est le reste."
            ).format(axe=decomposition.axe_du_mix)
        )
    return phrases

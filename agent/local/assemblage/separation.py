"""Several values, or several periods, are either set side by side or added up."""

from agent.indicateurs.demande import Demande
from agent.indicateurs.termes import choisir_axe
from agent.local.assemblage.portee import axe_des_periodes, est_temporel
from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import Doute, Incompris, detail_ou_total
from data.langue import _


def separer_les_valeurs(brouillon: Brouillon, demande: Demande) -> Demande:
    axes = list(demande.axes)
    for groupe in brouillon.groupes:
        plusieurs = any(
            f.axe == groupe.axe and len(f.valeurs) > 1 and not f.exclure for f in demande.filtres
        )
        if not plusieurs or groupe.axe in axes or groupe.exclure:
            continue
        if groupe.en_plus and not groupe.opposees:
            continue
        if _cote_a_cote(brouillon, demande, groupe):
            # `casques vs antivols` would compare products, not the two families.
            if any(len(segment.choisi.valeurs) > 1 for segment in groupe.segments):
                raise Incompris(*groupe.segments)
            axes.insert(
                len(axes) if any(est_temporel(brouillon, a) for a in axes) else 0, groupe.axe
            )
        elif len(groupe.segments) > 1 and not any(s.lie("ou") for s in groupe.segments[1:]):
            _verifier_reunion(brouillon, demande, groupe)
    return demande.avec(axes=axes)


def _cote_a_cote(brouillon: Brouillon, demande: Demande, groupe: Groupe) -> bool:
    phrase = brouillon.phrase
    if groupe.opposees or len(groupe.segments) == 1:
        return groupe.opposees
    return bool(
        any(s.est("contre") for s in groupe.segments[0].jusqu_a(groupe.segments[-1]))
        or phrase.tous("separement", "comparer")
        or (not demande.axes and (brouillon.classement or phrase.tous("ventiler", "repartition")))
    )


def _reunis(brouillon: Brouillon) -> bool:
    return any(not mot.role for mot in brouillon.phrase.tous("total", "cumul"))


def _verifier_reunion(brouillon: Brouillon, demande: Demande, groupe: Groupe) -> None:
    statuts = any(brouillon.filtre_d_office(groupe.axe, nom) for nom in demande.mesures)
    # `commandes avec un vélo et un casque` wants both, where a filter would take either.
    comptes = [axe.table for axe in brouillon.sujets("compte", "liste", "porteur")]
    if not all(brouillon.sans_lignes_multiples(table, groupe.axe) for table in comptes):
        mesures = [brouillon.mesure(nom) for nom in demande.mesures]
        if not brouillon.filtre_d_office(groupe.axe) and (
            not mesures or any(m.decompte for m in mesures)
        ):
            raise Incompris(*groupe.segments)
    if not (_reunis(brouillon) or statuts or demande.axes or demande.resume or demande.comparaison):
        raise detail_ou_total(
            brouillon.phrase, choisir_axe(brouillon.connaissance, groupe.axe).libelle
        )


def separer_les_periodes(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase, segments = brouillon.phrase, brouillon.phrase.tous("periode")
    memes_dates = len({periode.axe for periode in demande.periodes}) == 1 < len(demande.periodes)
    deja = demande.comparaison == "ecart" or any(
        est_temporel(brouillon, axe) for axe in demande.axes
    )
    if not segments or not memes_dates or deja or segments[-1].lie("reste"):
        return demande
    if not phrase.tous("contre", "comparer", "separement"):
        if _reunis(brouillon) or (
            any(s.lie("ou") for s in segments[1:]) and not brouillon.classement
        ):
            return demande
        # `clients ayant commandé en 2024 et en 2025` may mean in both years.
        distincts = any(
            "DISTINCT" in brouillon.mesure(nom).definition.expression[:15]
            for nom in demande.mesures
        )
        if (
            demande.resume
            or distincts
            or (demande.axes and (demande.limite or demande.seuils or phrase.de_role("liste")))
        ):
            choix = [phrase.completee(texte) for texte in (_("séparément"), _("au total"))]
            raise Doute(_("Voulez-vous le détail ou le total ?"), choix)
    if demande.axes and demande.limite:
        raise Incompris(
            *segments, message=_("Je ne sais pas détailler un classement ou une sélection.")
        )
    return demande.avec(axes=[*demande.axes, axe_des_periodes(demande)])

"""The overview: how much was asked, how much was refused, why, and to whom."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import islice

import streamlit as st

from audit.consultation import synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal.tables import Cumuls
from data.formats import formater_nombre
from data.langue import _, ngettext
from pages.commun import inerte
from pages.vues_audit import balises, courbes, libelles
from pages.vues_audit.balises import Carte
from pages.vues_audit.filtres import DemandeDeLAuditeur

_BARRES = 7


def afficher(lecture: DemandeDeLAuditeur) -> None:
    ensemble = synthese.vue_d_ensemble(lecture.filtre, lecture.fuseau)
    chronologie = ensemble.chronologie
    questions, refusees, sans_reponse = (chronologie.total(m).nombre for m in chronologie.totaux)
    refus = sum(totaux.nombre for totaux in ensemble.par_regle.values())
    if not (questions or refus):
        _afficher_vide(lecture.filtre)
        return
    detail_refus = ngettext(
        "{nombre} refus en tout, corrigé ou non", "{nombre} refus en tout, corrigés ou non", refus
    )
    balises.chiffres(
        Carte(
            _("Questions"),
            formater_nombre(questions),
            _("dont {nombre} sans réponse").format(nombre=formater_nombre(sans_reponse)),
        ),
        Carte(
            _("Questions refusées"),
            balises.pourcentage(min(refusees / questions, 1) if questions else None),
            detail_refus.format(nombre=formater_nombre(refus)),
            "mauvais" if refusees else "neutre",
        ),
        Carte(
            _("Réponses bloquées"),
            formater_nombre(ensemble.retenues),
            _("faute de preuve, jamais montrées"),
            "attention" if ensemble.retenues else "neutre",
        ),
        Carte(
            _("Coût"),
            balises.euros(ensemble.cout.euros, ensemble.cout.sans_prix),
            _("des appels aux modèles"),
        ),
    )
    _afficher_chronologie(chronologie)
    gauche, droite = st.columns(2, border=True)
    with gauche:
        balises.titre(_("Refus par règle"), _("Cliquez pour voir le détail"))
        _afficher_classement("regle", ensemble.par_regle, partial(libelles.nom, libelles.CODES))
    with droite:
        seuil = _("En rouge : {nombre} refus ou plus en un quart d'heure").format(
            nombre=synthese.REFUS_REPETES
        )
        balises.titre(_("Refus par utilisateur"), seuil)
        _afficher_classement("utilisateur", ensemble.par_utilisateur, str, ensemble.insistants)


def _afficher_vide(filtre: FiltreDuJournal) -> None:
    if filtre != FiltreDuJournal():
        conseil = _("Élargissez la période ou retirez un filtre.")
        balises.vide(_("Rien ne correspond à ces filtres."), conseil)
        return
    conseil = _(
        "Posez une question sur la page d'analyse, ou lancez « vigie demo » dans un terminal pour "
        "en jouer quelques dizaines sous plusieurs rôles."
    )
    balises.vide(_("Aucune question n'a encore été posée."), conseil, "inbox")


def _afficher_chronologie(chronologie: synthese.Chronologie) -> None:
    toutes, refusees, sans_reponse = (
        [totaux.nombre for totaux in serie] for serie in chronologie.totaux.values()
    )
    # A question may end in the step after the one where it was asked.
    autres = [max(t - r - s, 0) for t, r, s in zip(toutes, refusees, sans_reponse, strict=True)]
    series = {
        _("Refusées"): refusees,
        _("Sans réponse"): sans_reponse,
        _("Autres questions"): autres,
    }
    couleurs = [courbes.ROUGE, courbes.ORANGE, courbes.VERT]
    courbes.afficher_barres(_("Questions dans le temps"), chronologie, series, couleurs)


def _afficher_classement(
    champ: str,
    groupes: Mapping[str, Cumuls],
    nommer: Callable[[str], str],
    signales: Collection[str] = (),
) -> None:
    if not groupes:
        inerte.paragraphe(_("Aucun refus sur cette période."), discret=True)
        return
    maximum = max(totaux.nombre for totaux in groupes.values())
    with st.container(gap=None):
        for rang, (cle, totaux) in enumerate(islice(groupes.items(), _BARRES)):
            barre = balises.barre(
                nommer(cle), totaux.nombre, maximum, "mauvais" if cle in signales else "info"
            )
            libelle = _("Ouvrir : {titre}").format(titre=nommer(cle))
            balises.lien(f"{champ}_{rang}", barre, libelle, vue="refus", **{champ: cle})
    if (reste := len(groupes) - _BARRES) > 0:
        suite = ngettext("et {nombre} autre", "et {nombre} autres", reste)
        inerte.paragraphe(suite.format(nombre=reste), discret=True)

"""Who read a table or a column, and who could."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta, tzinfo

import streamlit as st
from markupsafe import Markup

from audit.consultation import lectures, recherche
from audit.consultation.habilitations import Habilitation, habilitations
from audit.journal import releve_de_lecture as releve
from audit.journal.compteurs import QUART_US
from audit.journal.entree import Entree, en_instant
from data.formats import formater_nombre
from data.langue import N_, _
from data.sources import noms_des_sources
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.vues_audit import balises, libelles, recit
from pages.vues_audit.balises import bloc, pastille
from pages.vues_audit.filtres import DemandeDeLAuditeur, choisir_un_jour, objets_connus
from pages.vues_audit.libelles import Ton
from pages.vues_audit.liste import afficher_liste, afficher_rangees, en_evenement, heure

_LIGNES_MAX = 500
_ACCES: dict[str, tuple[str, Ton]] = {
    "lisible": (N_("Lisible"), "bon"),
    "filtree": (N_("Certaines lignes"), "info"),
    "masquee": (N_("Masquée"), "masque"),
}


def qui_a_lu(lecture: DemandeDeLAuditeur) -> None:
    filtre = lecture.filtre
    deduites, incomplet = lectures.dernieres_deduites(filtre)
    doute = "" if deduites else lectures.doute_sur_le_nom(filtre.lue, objets_connus(filtre.source))
    if doute:
        inerte.alerte(doute, "warning")
    elif not (filtre.lue or filtre.utilisateur):
        conseil = _(
            "Choisissez une table ou une colonne pour savoir qui l'a lue, ou un utilisateur pour "
            "savoir ce qu'il a lu."
        )
        inerte.paragraphe(conseil, discret=True)
    elif bilans := lectures.bilans(filtre, deduites):
        balises.titre(
            _("Qui a lu {nom}").format(nom=filtre.lue) if filtre.lue else _("Colonnes lues"),
            _("Les requêtes selon leur usage, puis les lignes de résultat."),
        )
        _afficher_les_bilans(bilans, lecture)
    if incomplet:
        limite = _(
            "Avant sa mise à jour, Vigie ne notait pas les colonnes lues. Cette page les déduit "
            "des {nombre} dernières requêtes d'alors ; « vigie audit acces » les déduit de toutes."
        )
        inerte.alerte(limite.format(nombre=lectures.DEDUITES_MAX), "warning")
    if doute:
        return
    if filtre.lue:
        _afficher_qui_peut(lecture)
    recentes = lectures.recentes(filtre)
    if not deduites or recherche.plus_recente(recentes):
        afficher_liste(lecture, recentes)
    if deduites:
        balises.titre(_("Lectures déduites de leur SQL"), _("D'après les tables d'aujourd'hui."))
        _afficher_les_deduites(deduites[: recherche.TAILLE_PAGE], lecture)


def _quart_d_heure(instant_us: int, fuseau: tzinfo) -> str:
    """The totals keep no finer time; the list below them has that of each read."""
    debut = instant_us - instant_us % QUART_US
    fin = en_instant(debut + QUART_US).astimezone(fuseau)
    return f"{heure(en_instant(debut), fuseau)}–{fin:%H:%M}"


def _afficher_les_bilans(
    bilans: dict[str, lectures.TotalDesLectures], lecture: DemandeDeLAuditeur
) -> None:
    par_colonne = not lecture.filtre.lue
    noms = {releve.nom(nom): nom for nom in objets_connus(lecture.filtre.source)}
    balises.tableau(
        [
            _("Colonne") if par_colonne else _("Utilisateur"),
            _("Dernière fois"),
            *(_(libelle) for libelle in libelles.USAGES.values()),
            *(_("Lignes lues"), _("Téléchargées"), _("Transmises à un modèle")),
        ],
        (
            [
                noms.get(cle, cle) if par_colonne else cle,
                _quart_d_heure(bilan.dernier_us, lecture.fuseau),
                *(bilan.requetes[usage] for usage in releve.SIGNES),
                *(bilan.lignes[m] for m in (releve.LUE, releve.FICHIER, releve.MODELE)),
            ]
            for cle, bilan in list(bilans.items())[:_LIGNES_MAX]
        ),
        textes=2,
    )


def _afficher_les_deduites(
    deduites: Sequence[lectures.AccesAuxDonnees], lecture: DemandeDeLAuditeur
) -> None:
    par_numero = {deduite.entree.id: deduite for deduite in deduites}

    def rangee(entree: Entree, histoire: list[Entree]) -> tuple[str, Markup, list[Markup]]:
        titre, corps, pastilles = en_evenement(entree, histoire)
        connue = par_numero[entree.id].colonnes is not None
        marque = pastille(_("Déduite") if connue else _("Colonnes inconnues"), "attention")
        return titre, corps, [*pastilles, marque]

    entrees = [deduite.entree for deduite in deduites]
    afficher_rangees(entrees, rangee, lecture.fuseau, "audit_deduites")


def _acces(habilitation: Habilitation, colonne: str) -> Markup:
    if habilitation.panne:
        return pastille(_("Inconnu"), "attention")
    if not (acces := habilitation.colonnes.get(colonne)):
        return bloc("note", _("Cachée"))
    return pastille(_(_ACCES[acces][0]), _ACCES[acces][1])


def _afficher_la_grille(roles: list[Habilitation], cherche: str) -> None:
    nom = releve.nom(cherche)
    colonnes = [
        colonne
        for colonne in dict.fromkeys(c for role in roles for c in role.colonnes)
        if not nom or nom in (releve.nom(colonne), releve.nom(colonne).rpartition(".")[0])
    ]
    lecteurs = [role for role in roles if role.politique or role.panne]
    if not colonnes and not any(role.panne for role in roles):
        if doute := lectures.doute_sur_le_nom(cherche, objets_connus("")):
            inerte.alerte(doute, "warning")
        else:
            inerte.paragraphe(_("Aucun rôle n'y a accès."), discret=True)
        return
    balises.tableau(
        [_("Colonne"), *(titre_du_role(role.role) for role in lecteurs)],
        ([c, *(_acces(role, c) for role in lecteurs)] for c in colonnes[:_LIGNES_MAX]),
        textes=len(lecteurs) + 1,
    )
    if len(colonnes) > _LIGNES_MAX:
        reste = _("Les {nombre} premières colonnes : choisissez une table pour voir les autres.")
        inerte.paragraphe(reste.format(nombre=formater_nombre(_LIGNES_MAX)), discret=True)
    for role in lecteurs:
        if role.panne:
            inerte.alerte(f"{titre_du_role(role.role)} · {role.panne}", "warning")


def _sources(lecture: DemandeDeLAuditeur) -> list[str]:
    """The source asked for, or else those that hold what is asked for."""
    filtre = lecture.filtre
    if filtre.source or not filtre.lue:
        return [filtre.source] if filtre.source else noms_des_sources()[:1]
    nom = releve.nom(filtre.lue)
    porteuses = [s for s in noms_des_sources() if nom in map(releve.nom, objets_connus(s))]
    return porteuses or noms_des_sources()[:1]


def _afficher_qui_peut(lecture: DemandeDeLAuditeur) -> None:
    for source in _sources(lecture):
        balises.titre(_("Qui peut la lire aujourd'hui"), source)
        _afficher_la_grille(habilitations(source), lecture.filtre.lue)


def qui_peut_lire(lecture: DemandeDeLAuditeur) -> None:
    with st.container(width=220):
        jour = choisir_un_jour("le", _("À la fin du jour (vide : maintenant)"))
    instant = datetime.combine(jour + timedelta(1), time(), lecture.fuseau) if jour else None
    if len(sources := _sources(lecture)) < len(noms_des_sources()) and not lecture.filtre.source:
        inerte.paragraphe(_("Choisissez une source pour voir les autres."), discret=True)
    for source in sources:
        roles = habilitations(source, instant)
        note = _("Les règles d'alors, sur les tables d'aujourd'hui.") if jour else ""
        balises.titre(_("Qui peut lire quoi dans {source}").format(source=source), note)
        _afficher_la_grille(roles, lecture.filtre.lue)
        for role in roles:
            if role.politique:
                titre = _("Règles du rôle {role}").format(role=titre_du_role(role.role))
                with st.expander(inerte.etiquette(titre), type="compact"):
                    groupes = (_("Groupes"), ", ".join(role.groupes))
                    st.html(balises.fiche([groupes, *recit.regles(role.politique)]))

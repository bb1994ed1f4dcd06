"""The views that list events: questions, queries, refusals, masks, feedback, gaps, everything."""

from dataclasses import replace

import streamlit as st

from audit.consultation import recherche, revue, synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal.index import TOUTE
from data.formats import formater_nombre
from data.langue import _, ngettext
from pages.commun.promotion import exporter_evaluation
from pages.commun.tickets import file_des_tickets
from pages.vues_audit import adresse, balises, histoire, libelles, recit
from pages.vues_audit.balises import Carte, bloc, joindre, pastille
from pages.vues_audit.filtres import DemandeDeLAuditeur
from pages.vues_audit.liste import afficher_liste, en_question, heure, question_de

_MASQUES_MAX = 200


def questions(lecture: DemandeDeLAuditeur) -> None:
    afficher_liste(lecture, replace(lecture.filtre, questions=True), en_question)


def requetes(lecture: DemandeDeLAuditeur) -> None:
    if not (origines := lecture.filtre.origines):
        internes = st.toggle(
            _("Montrer aussi les lectures que Vigie fait pour connaître les données"),
            **adresse.lier("internes", bool(adresse.lire("internes"))),
        )
        origines = (TOUTE,) if internes else recherche.ORIGINES_DEMANDEES
    types = ("requete", "refus", "echec")
    afficher_liste(lecture, replace(lecture.filtre, types=types, origines=origines))


def journal(lecture: DemandeDeLAuditeur) -> None:
    afficher_liste(lecture, lecture.filtre)


def refus(lecture: DemandeDeLAuditeur) -> None:
    filtre = replace(lecture.filtre, types=("refus",))
    bilan = revue.bilan(filtre)
    balises.chiffres(
        *(
            Carte(libelles.nom(libelles.VERDICTS, v), formater_nombre(getattr(bilan, v)))
            for v in libelles.VERDICTS
        ),
        Carte(
            _("Taux de refus à tort"),
            balises.pourcentage(bilan.taux_a_tort),
            _("parmi les refus tranchés"),
            "attention" if bilan.a_tort else "neutre",
        ),
    )
    if bilan.a_revoir and filtre.verdict in ("", "a_revoir"):
        _afficher_prochain_refus(lecture, replace(filtre, verdict="a_revoir"))
    afficher_liste(lecture, filtre)


def _afficher_prochain_refus(lecture: DemandeDeLAuditeur, filtre: FiltreDuJournal) -> None:
    if not (entree := recherche.plus_recente(filtre)):
        return
    conte, question = (
        recit.raconter(entree.evenement),
        question_de(recherche.histoire(entree.trace)),
    )
    with st.container(border=True, key="audit_file", gap="xsmall"):
        reperes = joindre([entree.utilisateur, heure(entree.instant, lecture.fuseau)], " · ")
        entete = bloc("fort", _("Prochain refus à revoir"))
        st.html(
            bloc("etape", entete, *conte.pastilles, bloc("note audit-repere", reperes))
            + bloc("question", question)
        )
        histoire.afficher_detail(conte)
        histoire.proposer_revue(entree.id, "page")


def masques(lecture: DemandeDeLAuditeur) -> None:
    if touches := synthese.masques(lecture.filtre):
        balises.titre(
            _("Qui a touché quelle colonne"),
            _("Projetée, elle revient vide. Tentée, dans un filtre ou un tri, elle est refusée."),
        )
        balises.tableau(
            [_("Colonne masquée"), _("Utilisateur"), _("Projetée"), _("Tentée")],
            (
                [
                    joindre(recit.masques([masque.colonne])),
                    masque.utilisateur,
                    masque.projete,
                    pastille(formater_nombre(masque.tente), "mauvais") if masque.tente else 0,
                ]
                for masque in touches[:_MASQUES_MAX]
            ),
            textes=2,
        )
    colonne = lecture.filtre.colonne or TOUTE
    afficher_liste(lecture, replace(lecture.filtre, types=("requete", "refus"), colonne=colonne))


def avis(lecture: DemandeDeLAuditeur) -> None:
    pour, contre = synthese.avis(lecture.filtre)
    balises.chiffres(
        Carte(_("Avis favorables"), formater_nombre(pour)),
        Carte(
            _("Avis défavorables"), formater_nombre(contre), ton="mauvais" if contre else "neutre"
        ),
        Carte(
            _("Satisfaction"),
            balises.pourcentage(pour / (pour + contre) if pour + contre else None),
        ),
    )
    afficher_liste(lecture, replace(lecture.filtre, types=("avis",), dernier_avis=True))
    exporter_evaluation(lecture.auditeur)


def sans_reponse(lecture: DemandeDeLAuditeur) -> None:
    if sujet := adresse.lire("sujet"):
        st.button(
            _("Tous les groupes"),
            icon=":material/arrow_back:",
            type="tertiary",
            on_click=adresse.ecrire,
            kwargs={"sujet": ""},
        )
        afficher_liste(lecture, replace(lecture.filtre, sujet=sujet), en_question)
    elif sujets := synthese.sujets_sans_reponse(lecture.filtre):
        balises.titre(
            _("Ce qui manque le plus au catalogue et à la FAQ"),
            _("Les questions qui butent sur les mêmes mots sont regroupées."),
        )
        with st.container(key="audit_liste", gap=None):
            for groupe in sujets:
                _afficher_sujet(groupe, lecture)
    else:
        balises.vide(_("Aucune question n'est restée sans réponse."), symbole="task_alt")


def _afficher_sujet(sujet: synthese.Sujet, lecture: DemandeDeLAuditeur) -> None:
    reponse = sujet.derniere.evenement.model_dump()
    personnes = ngettext("{nombre} utilisateur", "{nombre} utilisateurs", sujet.utilisateurs)
    faits = [
        reponse.get("code") and libelles.nom(libelles.CODES, reponse["code"]),
        personnes.format(nombre=sujet.utilisateurs),
        heure(sujet.derniere.instant, lecture.fuseau),
    ]
    question = reponse.get("question", "")
    contenu = bloc(
        "rangee",
        bloc("compte", f"{formater_nombre(sujet.questions)} ×"),
        bloc(
            "quoi",
            bloc("coupe audit-fort", question[:300]),
            bloc("coupe audit-note", " · ".join(filter(None, faits))),
        ),
        bloc(
            "pastilles",
            *(pastille(mot, "attention") for mot in reponse.get("mots_incompris", ())[:6]),
        ),
    )
    libelle = _("Ouvrir : {titre}").format(titre=question)
    balises.lien(f"sujet_{sujet.cle}", contenu, libelle, sujet=sujet.cle)


def tickets(lecture: DemandeDeLAuditeur) -> None:
    file_des_tickets(lecture.auditeur)

"""One question's whole story, as a timeline in a drawer."""

import time
from contextlib import suppress
from datetime import tzinfo
from itertools import groupby

import streamlit as st

from audit.consultation import recherche, revue
from audit.consultation.habilitations import politique_du
from audit.consultation.reference import reference, trace_de
from audit.contexte import Contexte
from audit.journal import evenements as ev
from audit.journal.entree import Entree
from data.erreurs import ErreurConfiguration, Refus
from data.formats import formater_instant
from data.langue import _, ngettext
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.commun.promotion import proposer_promotion
from pages.commun.session import erreurs_affichees, reprendre_session
from pages.vues_audit import adresse, balises, libelles, recit, retour
from pages.vues_audit.balises import bloc, joindre, pastille
from pages.vues_audit.liste import cout_de, question_de

_VERDICTS: dict[revue.Verdict, str] = {
    "justifie": ":material/check:",
    "a_tort": ":material/undo:",
    "a_examiner": ":material/flag:",
}
# Colouring a longer query would freeze the browser.
_SQL_COLORE_MAX = 20_000
_DOUBLE_CLIC_S = 0.5
_ETAPES_D_UNE_TUILE = (ev.OutilAppele, ev.RequeteExecutee, ev.RequeteEchouee, ev.DemandeRefusee)


def ouvrir_histoire(trace: str, fuseau: tzinfo) -> None:
    tiroir = st.dialog(
        _("Histoire complète"),
        width="medium",
        position="right",
        on_dismiss=lambda: adresse.ecrire(trace=""),
    )
    tiroir(_afficher_histoire)(trace, fuseau)


def _afficher_histoire(citee: str, fuseau: tzinfo) -> None:
    """`citee` holds a trace id or a reference."""
    auditeur = reprendre_session("auditer")
    with erreurs_affichees():
        trace = trace_de(citee) or citee
        if not (histoire := recherche.histoire(trace)):
            balises.vide(
                _("Cette histoire n'est pas dans le journal."),
                _("Vérifiez sa référence ; elle a aussi pu être purgée."),
            )
            return
        debut = histoire[0]
        qui = [debut.utilisateur, titre_du_role(debut.role), _("démo") if debut.demo else ""]
        entete = [
            (_("Utilisateur"), " · ".join(filter(None, qui))),
            (_("Date"), f"{formater_instant(debut.instant.astimezone(fuseau))} ({fuseau})"),
            (_("Source"), debut.source),
            (_("Modèle"), debut.modele),
            (_("Coût"), cout_de(histoire)),
            (_("Version de la politique"), debut.politique),
            (_("Référence"), reference(trace)),
            (_("Trace"), trace),
        ]
        st.html(bloc("question", question_de(histoire)) + balises.fiche(entete))
        _afficher_la_politique(debut)
        tuiles, reste = _par_tuile(histoire)
        if tuiles:
            balises.titre(_("Tuiles"), _("Ouvrez-en une pour voir d'où viennent ses chiffres."))
            with st.container(gap="xsmall"):
                for tuile, etapes in tuiles:
                    _afficher_tuile(auditeur, tuile, etapes, debut, fuseau)
        _afficher_etapes(auditeur, reste, debut, fuseau)
        if question_de(histoire):
            proposer_promotion(auditeur, trace)


def _par_tuile(histoire: list[Entree]) -> tuple[list[tuple[Entree, list[Entree]]], list[Entree]]:
    """Each tile of a board with its own steps, which are logged before it; then the others."""
    tuiles: list[tuple[Entree, list[Entree]]] = []
    etapes: list[Entree] = []
    for entree in histoire:
        fait = entree.evenement
        if isinstance(fait, ev.TableauUtilise) and fait.action in ("consulte", "tuile"):
            tuiles += [(entree, etapes)] if fait.action == "tuile" else []
            etapes = []
        elif isinstance(fait, _ETAPES_D_UNE_TUILE):
            etapes.append(entree)
    rangees = {entree.id for tuile, siennes in tuiles for entree in (tuile, *siennes)}
    return tuiles, [entree for entree in histoire if entree.id not in rangees]


def _afficher_tuile(
    auditeur: Utilisateur, tuile: Entree, etapes: list[Entree], debut: Entree, fuseau: tzinfo
) -> None:
    fait = tuile.evenement
    assert isinstance(fait, ev.TableauUtilise)
    titre = inerte.etiquette(fait.texte.partition("\n")[0] or _("Tuile"))
    with st.expander(titre, icon=":material/block:" if fait.code else ":material/dashboard:"):
        _afficher_etapes(auditeur, [tuile], debut, fuseau)
        _afficher_la_politique(tuile)
        if etapes:
            with st.expander(_("Ses requêtes et ses données"), type="compact"):
                _afficher_etapes(auditeur, etapes, debut, fuseau)


def _afficher_etapes(
    auditeur: Utilisateur, etapes: list[Entree], debut: Entree, fuseau: tzinfo
) -> None:
    with st.container(gap=None):
        for echantillons, entrees in groupby(etapes, _est_un_echantillon):
            if echantillons:
                _afficher_echantillons(list(entrees))
                continue
            for entree in entrees:
                with st.container(key=f"audit_etape_{entree.id}", gap="xsmall"):
                    _afficher_etape(auditeur, entree, debut, fuseau)


def _afficher_la_politique(debut: Entree) -> None:
    with suppress(ErreurConfiguration):  # Settings that were wrong then gave no rule.
        if debut.politique and (politique := politique_du(debut.instant, debut.source, debut.role)):
            with st.expander(_("Règles en vigueur à ce moment"), type="compact"):
                st.html(balises.fiche(recit.regles(politique)))


def _est_un_echantillon(entree: Entree) -> bool:
    requete = entree.evenement
    return isinstance(requete, ev.RequeteExecutee) and requete.origine in ev.ORIGINES_INTERNES


def _afficher_echantillons(entrees: list[Entree]) -> None:
    """Folded into one step: Vigie's own look at small columns would bury the question's query."""
    titre = ngettext("{nombre} lecture de valeurs", "{nombre} lectures de valeurs", len(entrees))
    rond = bloc("rond audit-neutre", balises.icone("manage_search"))
    with st.container(key=f"audit_etape_{entrees[0].id}", gap="xsmall"):
        st.html(bloc("etape", rond, bloc("fort", titre.format(nombre=len(entrees)))))
        with st.expander(_("Requêtes faites par Vigie pour reconnaître les valeurs")):
            for entree in entrees:
                afficher_detail(recit.raconter(entree.evenement))


def _afficher_sql(sql: str) -> None:
    st.code(sql, language="sql" if len(sql) < _SQL_COLORE_MAX else None, wrap_lines=True)


def afficher_detail(conte: recit.Recit) -> None:
    faits = joindre(conte.faits, " · ")
    if conte.texte or faits:
        st.html(bloc("texte", conte.texte) + bloc("note", faits))
    if conte.sql:
        _afficher_sql(conte.sql)
    if conte.champs:
        st.html(balises.fiche(conte.champs))


def _afficher_etape(auditeur: Utilisateur, entree: Entree, debut: Entree, fuseau: tzinfo) -> None:
    evenement, conte = entree.evenement, recit.raconter(entree.evenement)
    local = entree.instant.astimezone(fuseau)
    meme_jour = local.date() == debut.instant.astimezone(fuseau).date()
    reperes = [
        entree.utilisateur if entree.utilisateur != debut.utilisateur else "",
        f"{local:%H:%M:%S}" if meme_jour else formater_instant(local),
        _("n° {numero}").format(numero=entree.id),
    ]
    st.html(
        bloc(
            "etape",
            bloc(f"rond audit-{conte.ton}", balises.icone(conte.symbole)),
            bloc("fort", libelles.nom(libelles.TYPES, evenement.type)),
            *conte.pastilles,
            bloc("note audit-repere", joindre(reperes, " · ")),
        )
    )
    afficher_detail(conte)
    if isinstance(evenement, ev.RequeteExecutee):
        st.html(balises.fiche(recit.provenance(evenement)))
        with st.expander(_("Ce que la base a reçu")):
            _afficher_sql(evenement.sql_execute)
            st.html(balises.fiche([(_("Empreinte du résultat"), evenement.empreinte_resultat)]))
    if conte.sql or isinstance(evenement, ev.DemandeRefusee):
        _proposer_rejeu(auditeur, entree.id)
    if isinstance(evenement, ev.DemandeRefusee):
        proposer_revue(entree.id, f"histoire_{entree.id}")
        retour.afficher(f"histoire_{entree.id}")


def _sujet_interdit(contexte: Contexte, question: str) -> Refus | None:
    from agent.connaissance import connaitre  # Slow, and rarely needed here.

    return connaitre(contexte).sujet_interdit(question)


def _proposer_rejeu(auditeur: Utilisateur, numero: int) -> None:
    aide = _("Soumet cette demande aux règles actuelles de son rôle, sans l'exécuter.")
    with st.container(horizontal=True, vertical_alignment="center"):
        demande = st.button(_("Rejouer"), f"audit_rejeu_{numero}", icon=":material/replay:")
        st.html(bloc("note", aide))
    if not demande:
        return
    with erreurs_affichees():
        decision = revue.rejouer(auditeur, numero, _sujet_interdit)
        if not decision.rejouee:
            conclusion = _("Cette demande ne peut pas être rejouée.")
            st.html(bloc("encart", bloc("fort", conclusion), bloc("note", decision.reserve)))
            return
        if refus := decision.refus:
            pastilles, texte = [recit.regle(refus.code)], str(refus)
        else:
            acceptee = pastille(_("Serait acceptée"), "bon")
            pastilles, texte = [acceptee, *recit.masques(decision.colonnes_masquees)], ""
        conclusion = (
            _("Aujourd'hui, la décision serait différente.")
            if decision.differente
            else _("Aujourd'hui, la décision serait la même.")
        )
        titre = bloc("etape", bloc("fort", conclusion), *pastilles)
        st.html(bloc("encart", titre, bloc("note", texte), bloc("note", decision.reserve)))


def _juger(numero: int, verdict: revue.Verdict, cle: str, lieu: str) -> None:
    auditeur = reprendre_session("auditer")
    # In the queue, the second half of a double click would judge the next refusal unread.
    precedent, annonce, instant = st.session_state.get("audit_dernier_verdict", (numero, "", 0))
    if precedent != numero and time.monotonic() - instant < _DOUBLE_CLIC_S:
        with retour.annonce(annonce, lieu):
            return
    annonce = _("Verdict enregistré pour le refus n° {numero} : {verdict}.").format(
        numero=numero, verdict=libelles.nom(libelles.VERDICTS, verdict)
    )
    with retour.annonce(annonce, lieu):
        revue.revoir(auditeur, numero, verdict, st.session_state.get(cle, ""))
        st.session_state["audit_dernier_verdict"] = (numero, annonce, time.monotonic())


def proposer_revue(numero: int, lieu: str) -> None:
    cle = f"audit_revue_{lieu}_{numero}"
    with (
        st.form(cle, clear_on_submit=True, enter_to_submit=False, border=False),
        st.container(horizontal=True, gap="xsmall"),
    ):
        st.text_input(
            _("Commentaire de l'auditeur"),
            key=f"{cle}_texte",
            placeholder=_("Commentaire de l'auditeur"),
            label_visibility="collapsed",
            max_chars=2000,
        )
        for verdict, symbole in _VERDICTS.items():
            st.form_submit_button(
                inerte.etiquette(libelles.nom(libelles.VERDICTS, verdict)),
                icon=symbole,
                on_click=_juger,
                args=(numero, verdict, f"{cle}_texte", lieu),
            )

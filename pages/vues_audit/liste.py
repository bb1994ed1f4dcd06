"""A page of events, each of which opens its story, and the export of all that match."""

import math
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import partial
from io import BytesIO

import streamlit as st
from babel import dates
from markupsafe import Markup

from audit import porte
from audit.consultation import export, preuve, recherche, revue
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.reference import reference
from audit.contexte import Contexte
from audit.journal import evenements as ev
from audit.journal.entree import Entree
from data.formats import formater_nombre, locale_courante
from data.langue import Langue, _, en_langue, langue_courante, ngettext
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_audit import adresse, balises, libelles, recit
from pages.vues_audit.balises import bloc, joindre, pastille, pastille_de
from pages.vues_audit.filtres import DemandeDeLAuditeur

# A download is built in the server's memory; the command line streams any size.
EXPORT_MAX = 100_000
_FORMATS: dict[export.Format, str] = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}
_EXTRAIT = 300

Rangee = Callable[[Entree, list[Entree]], tuple[str, Markup, list[Markup]]]


def heure(instant: datetime, fuseau: tzinfo) -> str:
    local = instant.astimezone(fuseau)
    motif = "d MMM, HH:mm" if local.year == datetime.now(fuseau).year else "d MMM y, HH:mm"
    return dates.format_datetime(local, motif, locale=locale_courante())


def question_de(histoire: list[Entree]) -> str:
    textes = (getattr(entree.evenement, "question", "") for entree in histoire)
    return next(filter(None, textes), "")


def cout_de(histoire: list[Entree]) -> str:
    """Empty when no token was used."""
    appels = [
        appel
        for entree in histoire
        if isinstance(appel := entree.evenement, ev.ModeleAppele) and appel.jetons_entree
    ]
    sans_prix = sum(appel.cout is None for appel in appels)
    return balises.euros(sum(appel.cout or 0 for appel in appels), sans_prix) if appels else ""


def _ligne(texte: str, classe: str = "note") -> Markup:
    return bloc(f"coupe audit-{classe}", texte[:_EXTRAIT])


def en_question(entree: Entree, histoire: list[Entree]) -> tuple[str, Markup, list[Markup]]:
    """A row that sums up a question's whole story."""
    pastilles: list[Markup] = []
    for etape in (etape.evenement for etape in histoire):
        if isinstance(etape, ev.DemandeRefusee):
            pastilles.append(recit.regle(etape.code))
        elif isinstance(etape, ev.ReponseRetenue):
            pastilles.append(pastille_de(libelles.ISSUES, "retenue"))
        pastilles += recit.masques(getattr(etape, "colonnes_masquees", ()))
    if isinstance(reponse := entree.evenement, ev.ReponseRendue):
        texte, issue = reponse.texte, pastille_de(libelles.ISSUES, reponse.statut)
    else:
        texte, issue = "", pastille(_("En cours ou interrompue"))
    if cout := cout_de(histoire):
        pastilles.append(pastille(cout))
    question = question_de(histoire) or _("Sans texte")
    return question, _ligne(question, "fort") + _ligne(texte), [*dict.fromkeys(pastilles), issue]


def en_evenement(entree: Entree, histoire: list[Entree]) -> tuple[str, Markup, list[Markup]]:
    evenement, conte = entree.evenement, recit.raconter(entree.evenement)
    type_ = libelles.nom(libelles.TYPES, evenement.type)
    principal, pastilles = conte.sql or conte.texte, conte.pastilles
    question = question_de(histoire)
    contexte = [type_ if principal else "", question if question != principal else "", *conte.faits]
    if isinstance(evenement, ev.DemandeRefusee):
        examen = revue.derniere_revue(entree.id, histoire)
        verdict = pastille_de(libelles.VERDICTS, examen.verdict if examen else "a_revoir")
        pastilles = [*pastilles, verdict]
    corps = _ligne(principal or type_, "sql" if conte.sql else "fort")
    return principal or type_, corps + _ligne(" · ".join(filter(None, contexte))), pastilles


def _afficher_rangee(
    entree: Entree, histoire: list[Entree], rangee: Rangee, fuseau: tzinfo
) -> None:
    titre, corps, pastilles = rangee(entree, histoire)
    conte = recit.raconter(entree.evenement)
    quand = joindre([heure(entree.instant, fuseau), _("démo") if entree.demo else ""], " · ")
    contenu = bloc(
        "rangee",
        bloc(f"rond audit-{conte.ton}", balises.icone(conte.symbole)),
        bloc("qui", _ligne(str(entree.utilisateur), "nom"), bloc("coupe audit-note", quand)),
        bloc("quoi", corps),
        bloc("pastilles", *pastilles),
    )
    libelle = _("Ouvrir : {titre}").format(titre=titre)
    balises.lien(f"evenement_{entree.id}", contenu, libelle, trace=entree.trace)


def afficher_rangees(entrees: list[Entree], rangee: Rangee, fuseau: tzinfo, cle: str) -> None:
    histoires = recherche.histoires({entree.trace for entree in entrees})
    with st.container(key=cle, gap=None):
        for entree in entrees:
            _afficher_rangee(entree, histoires[entree.trace], rangee, fuseau)


def afficher_liste(
    lecture: DemandeDeLAuditeur, filtre: FiltreDuJournal, rangee: Rangee = en_evenement
) -> None:
    demandee = adresse.lire("page")
    numero = max(int(demandee[:6]), 1) if demandee.isdecimal() else 1
    page = recherche.chercher(filtre, numero)
    if not page.entrees:
        if lecture.filtre == FiltreDuJournal():
            balises.vide(_("Rien de tel n'a encore été journalisé."), symbole="inbox")
        else:
            conseil = _("Élargissez la période ou retirez un filtre.")
            if filtre.texte:
                conseil = _(
                    "La recherche porte sur des mots entiers ; terminez par * pour un début de mot."
                )
            balises.vide(_("Rien ne correspond à ces filtres."), conseil)
        return
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        compte = (
            ngettext("{nombre} résultat", "{nombre} résultats", page.total)
            if page.exact
            else _("Plus de {nombre} résultats")
        )
        inerte.paragraphe(compte.format(nombre=formater_nombre(page.total)), discret=True)
        _proposer_export(lecture, filtre, page)
    afficher_rangees(page.entrees, rangee, lecture.fuseau, "audit_liste")
    if (pages := math.ceil(page.total / recherche.TAILLE_PAGE)) > 1:
        with st.container(horizontal_alignment="center"):
            cle = f"audit_page_{numero}_{pages}"
            st.pagination(
                pages,
                default=min(numero, pages),
                key=cle,
                on_change=lambda: adresse.ecrire(page=st.session_state[cle]),
            )


def _fichier(
    lecture: DemandeDeLAuditeur, filtre: FiltreDuJournal, format_: export.Format, langue: Langue
) -> bytes:
    """Runs in another thread, when the button is clicked."""
    with en_langue(langue):
        export.exporter(lecture.auditeur, filtre, format_, flux := BytesIO())
    return flux.getvalue()


def _proposer_export(
    lecture: DemandeDeLAuditeur, filtre: FiltreDuJournal, page: recherche.Page
) -> None:
    menu = st.popover(
        _("Exporter"), icon=":material/download:", key="audit_export", on_change="rerun"
    )
    if not menu.open:
        return
    with menu:
        if not page.exact and _refuser_si_trop_long(filtre, "exporter"):
            return
        inerte.paragraphe(
            _("Toutes les pages de cette vue. L'export est journalisé."), discret=True
        )
        for format_, titre in _FORMATS.items():
            st.download_button(
                titre,
                partial(_fichier, lecture, filtre, format_, langue_courante()),
                f"vigie-audit-{datetime.now(lecture.fuseau):%Y-%m-%d}.{format_}",
                export.TYPES_MIME[format_],
                on_click="ignore",
                width="stretch",
            )
        proposer_la_preuve(lecture, filtre, "liste")


def _refuser_si_trop_long(filtre: FiltreDuJournal, commande: str) -> bool:
    if trop := recherche.depasse(filtre, EXPORT_MAX):
        limite = _(
            "Cette vue dépasse {nombre} événements. Resserrez les filtres, ou utilisez la "
            "ligne de commande, qui n'a pas de limite :"
        )
        inerte.paragraphe(limite.format(nombre=formater_nombre(EXPORT_MAX)))
        st.code(f"vigie audit {commande} --help", language=None)
    return trop


def proposer_la_preuve(lecture: DemandeDeLAuditeur, filtre: FiltreDuJournal, lieu: str) -> None:
    """In two steps: the verification takes time, and its failure must be readable."""
    demande = st.button(
        _("Préparer l'extrait signé"), f"audit_preuve_{lieu}", icon=":material/workspace_premium:"
    )
    if not demande or _refuser_si_trop_long(filtre, "preuve"):
        return
    contexte, place = Contexte(lecture.auditeur), st.empty()

    def livrer() -> bytes:
        porte.exiger(contexte, "auditer")
        return flux.getvalue()

    with erreurs_affichees():
        try:
            preuve.ecrire(contexte, filtre, flux := BytesIO(), place.progress)
        finally:
            place.empty()
        st.download_button(
            _("Télécharger l'extrait signé"),
            livrer,
            f"vigie-preuve-{reference(contexte.trace)}.txt",
            "text/plain",
            key=f"audit_preuve_prete_{lieu}",
            on_click="ignore",
            type="primary",
        )

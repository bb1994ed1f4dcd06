"""The tab that shows a source's tables and edits its policy."""

from collections.abc import Collection, Sequence
from functools import partial

import streamlit as st

from audit.administration import bases, politiques
from audit.contexte import Contexte
from data.configuration import Restriction, configuration
from data.erreurs import ErreurConfiguration
from data.importation.depot import sources_importees
from data.importation.regles import remarques_de_masques
from data.langue import _
from data.sources import noms_des_sources
from data.structure import Table
from data.texte import libelle
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.session import CLE_DE_SOURCE, derniere_source, erreurs_affichees
from pages.vues_donnees import confirmation, elements, regles
from pages.vues_donnees.fichiers import afficher_fichiers
from pages.vues_donnees.roles import afficher_roles

_RETRAIT = "retrait"
_MOTEURS = {"sqlite": "SQLite", "duckdb": "DuckDB", "postgres": "PostgreSQL", "trino": "Trino"}


def choisir_la_source(utilisateur: Utilisateur) -> str | None:
    sources = configuration().sources
    titres = {nom: sources[nom].titre or libelle(nom) for nom in noms_des_sources()}
    if not titres:
        inerte.alerte(
            _("Aucune source pour l'instant : importez un fichier ou connectez une base.")
        )
        return None

    def changer() -> None:
        st.session_state[CLE_DE_SOURCE] = st.session_state["donnees_source"]
        confirmation.abandonner()

    st.session_state["donnees_source"] = derniere_source(utilisateur, [*titres])
    return st.selectbox(
        _("Source"),
        titres,
        format_func=titres.__getitem__,
        key="donnees_source",
        width=320,
        on_change=changer,
    )


def afficher_sources(utilisateur: Utilisateur) -> None:
    confirmation.afficher_l_issue(_RETRAIT)
    reglages = configuration()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (nom := choisir_la_source(utilisateur)):
            return
        contexte = Contexte(utilisateur, nom)
        elements.lien_vers_les_questions(nom, "sources_question")
        importee = nom in sources_importees(reglages)
        _offrir_le_retrait(contexte, importee=importee)
    confirmation.afficher_la_question(_RETRAIT)
    # Apart, so that a damaged source can still go back to an earlier version.
    with erreurs_affichees():
        _afficher_les_regles(contexte)
    if importee:
        with st.container(border=True):
            afficher_fichiers(contexte)


def _afficher_les_regles(contexte: Contexte) -> None:
    reglages, nom = configuration(), contexte.source
    inventaire = politiques.inventaire(contexte)
    try:
        permises: Sequence[Table] | None = politiques.tables_permises(contexte)
    except ErreurConfiguration as cause:
        inerte.alerte(_("Cette source est arrêtée. {cause}").format(cause=cause), "error")
        permises = None
    actuelles = politiques.regles_de(reglages, nom) or Restriction()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(_("Ce que la source laisse lire"), anchor=False)
            st.badge(_MOTEURS[inventaire.dialecte], icon=":material/database:", color="gray")
        if permises is not None:
            _afficher_tables(inventaire.tables, permises, politiques.tables_filtrees(contexte))
        brouillon = regles.ouvrir_brouillon(f"regles_{nom}", actuelles)
        voulues = regles.editer_regles(brouillon, inventaire.tables, role=False)
        regles.afficher_boutons(brouillon, voulues, partial(_enregistrer, contexte, brouillon))
    if permises is None:
        return
    if inventaire.dialecte == "postgres":
        with st.container(border=True), erreurs_affichees():
            _afficher_privileges(contexte)
    with st.container(border=True), erreurs_affichees():
        st.subheader(_("Ce que chaque rôle en voit"), anchor=False)
        afficher_roles(contexte, permises, partial(_enregistrer_les_masques, contexte, brouillon))


def _enregistrer(contexte: Contexte, brouillon: regles.ReglesEnCours) -> list[str]:
    assert brouillon.depart and brouillon.voulues
    masques = politiques.modifier_source(contexte, brouillon.depart, brouillon.voulues)
    return [remarque.texte for remarque in remarques_de_masques(masques, ())]


def _enregistrer_les_masques(contexte: Contexte, brouillon: regles.ReglesEnCours) -> list[str]:
    """Whoever saves a role, and reads that it is done, takes the masks above it for saved too."""
    depart, voulues = brouillon.depart, brouillon.voulues
    assert depart and voulues
    if not (ajouts := [m for m in voulues.colonnes_masquees if m not in depart.colonnes_masquees]):
        return []
    masquee = depart.model_copy(update={"colonnes_masquees": [*depart.colonnes_masquees, *ajouts]})
    politiques.modifier_source(contexte, depart, masquee)
    brouillon.depart = masquee
    return [_("Masquées aussi pour toute la source : {noms}.").format(noms=", ".join(ajouts))]


def _offrir_le_retrait(contexte: Contexte, *, importee: bool) -> None:
    nom = contexte.source

    def retirer() -> str:
        bases.retirer_source(contexte)
        return _("La source « {nom} » est retirée.").format(nom=nom)

    question = (
        _("Ses tables, leurs versions et ses règles seront supprimées, mais pas le journal.")
        if importee
        else _("Ses règles seront supprimées. La base et le journal restent intacts.")
    )
    bouton = _("Retirer la source « {nom} »").format(nom=nom)
    demande = confirmation.ActionAConfirmer(_RETRAIT, question, bouton, retirer)
    confirmation.proposer(_("Retirer"), f"retrait_{nom}", ":material/delete:", demande)


def _afficher_tables(
    toutes: Sequence[Table], permises: Sequence[Table], filtrees: Collection[str]
) -> None:
    par_reference = {table.reference: table for table in permises}
    lignes = []
    for table in sorted(toutes, key=lambda table: table.reference not in par_reference):
        permise = par_reference.get(table.reference)
        acces = _("Autorisée") if permise else _("Cachée")
        if permise and permise.nom in filtrees:
            acces = _("Filtrée")
        colonnes = (permise or table).colonnes
        lignes.append(
            {
                _("Table"): table.nom + (f" ({_('vue')})" if table.vue else ""),
                _("Accès"): acces,
                _("Colonnes masquées"): ", ".join(c.nom for c in colonnes if c.masquee),
                _("Colonnes lisibles"): ", ".join(
                    c.nom for c in colonnes if permise and not c.masquee
                ),
            }
        )
    if lignes:
        st.dataframe(lignes, hide_index=True, height="content" if len(lignes) <= 8 else 318)


def _afficher_privileges(contexte: Contexte) -> None:
    st.subheader(_("Droits du compte PostgreSQL"), anchor=False)
    bilan = politiques.privileges(contexte)
    if bilan.excedents:
        inerte.alerte(
            _("Le compte de Vigie a plus de droits que ces règles n'en demandent."), "warning"
        )
        inerte.paragraphe("\n".join(f"• {excedent}" for excedent in bilan.excedents))
    else:
        inerte.alerte(_("Le compte de Vigie n'a aucun droit de trop."), "success")
    with st.expander(_("Commandes qui créent un compte limité à ces règles")):
        st.code(bilan.grants, language="sql", wrap_lines=True)

"""What each role may read of a source, and the proof of it: its rows, as the role gets them."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from audit.administration import politiques
from audit.contexte import Contexte
from data.configuration import Restriction, configuration
from data.formats import formater_nombre
from data.importation.lecture import identifiant
from data.langue import _
from data.structure import Table
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.commun.session import erreurs_affichees
from pages.vues_donnees import elements, regles

_ROLE, _CREE = "donnees_role", "donnees_role_cree"


def afficher_roles(
    contexte: Contexte, tables: Sequence[Table], en_attente: Callable[[], list[str]]
) -> None:
    """`tables` are those that the source allows. `en_attente` saves its pending masks."""
    regles.signaler_les_tables_entieres(contexte)
    reglages = configuration()
    roles = {
        n: titre_du_role(n) for n, r in reglages.tous_les_roles.items() if "analyser" in r.droits
    }
    if cree := st.session_state.pop(_CREE, None):
        st.session_state[_ROLE] = cree
    with st.container(horizontal=True, vertical_alignment="bottom"):
        role = st.selectbox(
            _("Rôle à régler"), roles, format_func=roles.__getitem__, key=_ROLE, width=320
        )
        _offrir_un_role(contexte)
    if not role:
        return
    actuelles = politiques.regles_de(reglages, contexte.source, role)
    brouillon = regles.ouvrir_brouillon(f"regles_{contexte.source}/{role}", actuelles)
    ouverte = st.toggle(
        _("Ce rôle peut interroger cette source"),
        (brouillon.voulues if brouillon.modifie else brouillon.depart) is not None,
        key=f"{brouillon.cle}_ouverte",
    )
    voulues = regles.editer_regles(brouillon, tables, role=True) if ouverte else None
    if voulues != brouillon.depart and reglages.tous_les_roles[role].sources is None:
        inerte.alerte(
            _("Ce rôle gardera ses sources actuelles ; il faudra lui ouvrir les suivantes.")
        )

    def enregistrer() -> list[str]:
        suites = en_attente()
        politiques.modifier_role(contexte, role, brouillon.depart, voulues)
        return suites

    regles.afficher_boutons(brouillon, voulues, enregistrer)
    if actuelles is not None:
        regles.signaler_les_tables_entieres(contexte, role)
        _afficher_apercu(contexte, role, tables)


def _offrir_un_role(contexte: Contexte) -> None:
    with (
        st.popover(_("Nouveau rôle"), icon=":material/person_add:"),
        st.form("donnees_nouveau_role", border=False),
        erreurs_affichees(),
    ):
        titre = st.text_input(_("Nom du rôle")).strip()
        groupes = st.text_input(
            _("Groupes de connexion, séparés par des virgules"),
            help=_("Les membres de ces groupes reçoivent ce rôle quand ils se connectent."),
        )
        if st.form_submit_button(_("Créer ce rôle"), type="primary"):
            nom = identifiant(titre) if titre else ""
            cites = [groupe.strip() for groupe in groupes.split(",") if groupe.strip()]
            politiques.creer_role(contexte, nom, titre, cites)
            st.session_state[_CREE] = nom
            st.rerun()


def _afficher_la_portee(
    contexte: Contexte, role: str, permises: Sequence[Table], siennes: Mapping[str, Table]
) -> None:
    filtrees = politiques.tables_filtrees(contexte, role)
    regles = politiques.regles_de(configuration(), contexte.source, role) or Restriction()
    cadre = st.container()
    compter = st.button(
        _("Compter ses lignes"), icon=":material/tag:", help=_("Inscrit au journal.")
    )
    lignes = []
    for nom in (table.nom for table in permises):
        table = siennes.get(nom)
        ligne = {
            _("Table"): nom,
            _("Ce rôle en voit"): elements.decrire_la_portee(nom, filtrees, regles)
            if table
            else _("Rien"),
            _("Colonnes masquées"): ", ".join(c.nom for c in table.colonnes if c.masquee)
            if table
            else "",
        }
        if compter:
            nombre = politiques.compter_les_lignes(contexte, role, table) if table else 0
            ligne[_("Lignes")] = formater_nombre(nombre)
        lignes.append(ligne)
    cadre.dataframe(lignes, hide_index=True, height="content" if len(lignes) <= 8 else 318)


def _afficher_apercu(contexte: Contexte, role: str, permises: Sequence[Table]) -> None:
    tables = {table.nom: table for table in politiques.tables_du_role(contexte, role)}
    if not tables:
        inerte.paragraphe(_("Ce rôle ne voit aucune table de cette source."), discret=True)
        return
    _afficher_la_portee(contexte, role, permises, tables)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        table = tables[st.selectbox(_("Table à voir comme ce rôle"), tables, width=320)]
        demande = st.button(_("Voir les lignes"), icon=":material/visibility:")
    if not demande:
        return
    resultat, total = politiques.apercu_du_role(contexte, role, table)
    texte = _("Ce rôle voit {lignes} dans cette table. Cet aperçu est inscrit au journal.")
    inerte.paragraphe(texte.format(lignes=elements.compter_lignes(total)), discret=True)
    elements.afficher_extrait(
        {colonne.nom: colonne.type for colonne in table.colonnes},
        resultat["lignes"],
        [colonne.nom for colonne in table.colonnes if colonne.masquee],
    )

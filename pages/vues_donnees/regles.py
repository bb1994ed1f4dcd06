"""The editor of one set of rules: a source's own, or what a role adds to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from secrets import token_hex

import streamlit as st

from audit.administration import jumelles
from audit.contexte import Contexte
from data.configuration import Restriction, configuration
from data.importation.sensibles import colonnes_a_examiner
from data.langue import _, langue_courante
from data.structure import Table
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_donnees import elements, rapports

_ENREGISTRE = "regles_enregistrees"


@dataclass
class ReglesEnCours:
    """Edits in progress, and the saved rules that they started from."""

    nom: str
    depart: Restriction | None
    # Part of each field's key: a new draft has new fields.
    cle: str
    modifie: bool = False
    # Streamlit forgets a field that a run does not reach: it then starts again from these.
    voulues: Restriction | None = None


def ouvrir_brouillon(nom: str, actuelles: Restriction | None) -> ReglesEnCours:
    """Follows the file until something is edited; saving then tells of any other change."""
    brouillon: ReglesEnCours | None = st.session_state.get(nom)
    if brouillon is None or (brouillon.depart != actuelles and not brouillon.modifie):
        brouillon = st.session_state[nom] = ReglesEnCours(nom, actuelles, token_hex(8))
    return brouillon


def _choisir(
    titre: str, offerts: Sequence[str], depart: Sequence[str], cle: str, aide: str
) -> list[str]:
    """What the file names is always offered, even misspelt, so that it can be removed."""
    choisis = st.session_state.setdefault(cle, list(depart))
    choix = list(dict.fromkeys([*offerts, *depart, *choisis]))
    return st.multiselect(titre, choix, key=cle, placeholder=_("Aucune"), help=aide)


def editer_regles(brouillon: ReglesEnCours, tables: Sequence[Table], *, role: bool) -> Restriction:
    depart, cle = brouillon.voulues or brouillon.depart or Restriction(), brouillon.cle
    permises = None
    if not role or st.toggle(
        _("Limiter ce rôle à certaines tables"), depart.tables is not None, key=f"{cle}_limite"
    ):
        permises = _choisir(
            _("Tables du rôle") if role else _("Tables autorisées"),
            [table.nom for table in tables],
            depart.tables or [],
            f"{cle}_tables",
            _("Toute autre table est cachée, y compris celles qui seront créées plus tard."),
        )
    lisibles = [table for table in tables if permises is None or table.nom in permises]
    colonnes = [f"{t.nom}.{c.nom}" for t in lisibles for c in t.colonnes if not c.masquee]
    masques = _choisir(
        _("Colonnes masquées en plus") if role else _("Colonnes masquées"),
        colonnes,
        depart.colonnes_masquees,
        f"{cle}_masques",
        _("Elles sont toujours vides dans un résultat, et ne servent ni à filtrer ni à trier."),
    )
    if not role:
        proposees = colonnes_a_examiner(lisibles)
        restantes = [nom for nom in proposees if nom not in masques]
        elements.proposer_des_masques(
            restantes,
            cle,
            lambda: st.session_state.update({f"{cle}_masques": [*masques, *restantes]}),
        )
    filtrees = _choisir(
        _("Tables dont les lignes sont filtrées"),
        [table.nom for table in lisibles],
        list(depart.filtres_lignes),
        f"{cle}_filtrees",
        _("Seules les lignes qui vérifient la condition sont lues, et celles qui en dépendent."),
    )
    filtres = {
        table: st.text_area(
            inerte.etiquette(_("Condition SQL sur {table}").format(table=table)),
            depart.filtres_lignes.get(table, ""),
            height="content",
            key=f"{cle}_filtre_{table}",
        )
        for table in filtrees
    }
    entieres = depart.tables_entieres
    if filtrees or entieres:
        entieres = _choisir(
            _("Tables que les filtres ne suivent pas"),
            [table.nom for table in lisibles if table.nom not in filtrees],
            entieres,
            f"{cle}_entieres",
            _("Elles restent entières, même si leurs lignes dépendent de lignes filtrées."),
        )
    return Restriction(
        tables=permises, colonnes_masquees=masques, filtres_lignes=filtres, tables_entieres=entieres
    )


def afficher_boutons(
    brouillon: ReglesEnCours,
    voulues: Restriction | None,
    enregistrer: Callable[[], Sequence[str]],
) -> None:
    """`enregistrer` returns sentences on what else it has done."""
    brouillon.modifie, brouillon.voulues = voulues != brouillon.depart, voulues
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled: the click that leaves a text field must count.
        demande = st.button(_("Enregistrer"), type="primary", key=f"{brouillon.cle}_enregistrer")
        if brouillon.modifie:
            st.button(
                _("Annuler"),
                key=f"{brouillon.cle}_annuler",
                on_click=st.session_state.pop,
                args=(brouillon.nom,),
            )
            inerte.paragraphe(_("Modifications non enregistrées."), discret=True)
    if demande and brouillon.modifie:
        with erreurs_affichees(), st.spinner(_("Vérification des règles…")):
            rapports.oublier()
            suites = enregistrer()
            del st.session_state[brouillon.nom]
            st.session_state[_ENREGISTRE] = (brouillon.nom, suites)
            st.rerun()
    if st.session_state.get(_ENREGISTRE, [None])[0] == brouillon.nom:
        _nom, suites = st.session_state.pop(_ENREGISTRE)
        inerte.alerte(_("Enregistré dans vigie.toml et inscrit au journal."), "success")
        for suite in suites:
            inerte.alerte(suite)


def signaler_les_tables_entieres(contexte: Contexte, role: str | None = None) -> None:
    """Of the saved rules, however they were written. The data is read again when they change."""
    cle, reglages = (
        f"regles_jumelles_{contexte.source}/{role}",
        (configuration(), langue_courante()),
    )
    with erreurs_affichees():
        if st.session_state.get(cle, [None])[0] != reglages:
            st.session_state[cle] = (reglages, jumelles.avertir(contexte, role))
        for avis in st.session_state[cle][1]:
            inerte.alerte(avis, "warning")

"""The filter bar, and what it gives the active view."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import partial
from typing import Any

import streamlit as st

from audit.consultation import lectures, synthese
from audit.consultation.recherche import FiltreDuJournal
from data.configuration import configuration, fichier_configuration
from data.fichiers import etat_du_fichier
from data.langue import N_, _
from garde_fous.acces.utilisateur import Utilisateur
from pages.vues_audit import adresse, libelles

_JOURS = {"1": 1, "7": 7, "30": 30, "90": 90}
_PERIODES = {
    "1": N_("Aujourd'hui"),
    "7": N_("7 derniers jours"),
    "30": N_("30 derniers jours"),
    "90": N_("90 derniers jours"),
    "dates": N_("Entre deux dates"),
}
_PREMIER_JOUR, _DERNIER_JOUR = date(2000, 1, 1), date(2200, 1, 1)
# Each filter's label, and what it reads when it is not set.
_CHAMPS = {
    "periode": (N_("Période"), N_("Depuis le début")),
    "utilisateur": (N_("Utilisateur"), N_("Tous les utilisateurs")),
    "source": (N_("Source"), N_("Toutes les sources")),
    "type": (N_("Type d'événement"), N_("Tous les types")),
    "issue": (N_("Issue de la demande"), N_("Toutes les issues")),
    "verdict": (N_("Verdict"), N_("Tous les verdicts")),
    "origine": (N_("Origine"), N_("Toutes les origines")),
    "regle": (N_("Règle"), N_("Toutes les règles")),
    "table": (N_("Table"), N_("Toutes les tables")),
    "colonne": (N_("Colonne masquée"), N_("Toutes les colonnes")),
    "lue": (N_("Table ou colonne"), N_("Choisir une table ou une colonne")),
}
_LIBELLES = {
    "periode": _PERIODES,
    "type": libelles.TYPES,
    "issue": libelles.ISSUES,
    "verdict": libelles.VERDICTS,
    "origine": libelles.ORIGINES,
    "regle": libelles.CODES,
}
# These follow the auditor from view to view; the others belong to one view.
COMMUNS = ("periode", "utilisateur", "source")
PROPRES = (*(nom for nom in _CHAMPS if nom not in COMMUNS), "texte", "sujet", "le", "internes")


@dataclass(frozen=True)
class DemandeDeLAuditeur:
    """Who reads the page, from which time zone, and what they asked for."""

    auditeur: Utilisateur
    fuseau: tzinfo
    filtre: FiltreDuJournal


def _titre_de_source(nom: str) -> str:
    reglages = configuration().sources.get(nom)
    return (reglages and reglages.titre) or nom


def objets_connus(source: str) -> list[str]:
    """Kept a minute: it asks each source, which may be slow or down."""
    return _objets_connus(source, etat_du_fichier(fichier_configuration()))


@st.cache_data(ttl=60, max_entries=100, show_spinner=False)
def _objets_connus(source: str, reglages: object) -> list[str]:
    return lectures.objets_connus(source)


def _choisir(nom: str, valeurs: Mapping[str, Iterable[str]]) -> str:
    options = list(valeurs[nom])
    format_: Callable[[str], str] = _titre_de_source if nom == "source" else str
    if nom in _LIBELLES:
        format_ = partial(libelles.nom, _LIBELLES[nom])
    choix = lectures.completer(adresse.lire(nom), options) if nom == "lue" else adresse.lire(nom)
    # A value that only the URL knows still filters: dropping it would show more than was asked.
    if choix and choix not in options:
        options.append(choix)
    titre, tous = _CHAMPS[nom]
    st.selectbox(
        _(titre),
        options,
        index=None,
        format_func=format_,
        placeholder=_(tous),
        # It may have been hidden, or removed, since it was read.
        accept_new_options=nom == "lue",
        label_visibility="collapsed",
        **adresse.lier(nom, choix or None),
    )
    return choix


def choisir_un_jour(nom: str, titre: str) -> date | None:
    jour = None
    with suppress(ValueError):
        jour = min(max(date.fromisoformat(adresse.lire(nom)), _PREMIER_JOUR), _DERNIER_JOUR)
    st.date_input(
        titre,
        None,
        min_value=_PREMIER_JOUR,
        max_value=_DERNIER_JOUR,
        format="DD/MM/YYYY",
        **adresse.lier(nom, jour),
    )
    return jour


def _bornes(periode: str, fuseau: tzinfo) -> dict[str, datetime]:
    du = au = None
    if periode in _JOURS:
        du = datetime.now(fuseau).date() - timedelta(_JOURS[periode] - 1)
    elif periode == "dates":
        with st.container(horizontal=True, width=420):
            du = choisir_un_jour("du", _("Premier jour"))
            au = choisir_un_jour("au", _("Dernier jour"))
        if du and au:
            du, au = sorted((du, au))
    jours = {"debut": du, "fin": au and au + timedelta(1)}
    return {nom: datetime.combine(jour, time(), fuseau) for nom, jour in jours.items() if jour}


def afficher_filtres(
    champs: Sequence[str], issues: Sequence[str], fuseau: tzinfo
) -> FiltreDuJournal:
    """Draws `champs`, the filters that apply to the view: none acts without being shown."""
    choix: dict[str, Any] = {}
    if not champs:
        return FiltreDuJournal()
    valeurs: dict[str, Iterable[str]] = {
        **_LIBELLES,
        **synthese.valeurs_de_filtre(),
        "issue": issues,
        "lue": objets_connus(adresse.lire("source")) if "lue" in champs else (),
    }
    with st.container(key="audit_filtres", horizontal=True, gap="xsmall"):
        for nom in champs:
            if nom == "texte":
                choix[nom] = adresse.lire(nom)
                st.text_input(
                    _("Rechercher dans le journal"),
                    placeholder=_("Mots d'une question, d'une requête ou d'une réponse"),
                    icon=":material/search:",
                    label_visibility="collapsed",
                    **adresse.lier(nom, choix[nom]),
                )
            else:
                choix[nom] = _choisir(nom, valeurs)
        if any(choix.values()):
            st.button(
                _("Tout afficher"),
                icon=":material/filter_alt_off:",
                type="tertiary",
                on_click=adresse.ecrire,
                kwargs=dict.fromkeys((*COMMUNS, *PROPRES, "du", "au"), ""),
            )
    choix |= _bornes(choix.pop("periode", ""), fuseau)
    for nom in ("type", "origine"):
        choix[f"{nom}s"] = (valeur,) if (valeur := choix.pop(nom, "")) else ()
    return FiltreDuJournal(**choix)

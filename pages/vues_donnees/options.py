"""An uploaded file, and the fields that say how to read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from data.importation.modeles import ErreurImport, FichierLu, Options
from data.langue import N_, _

# By the name of the command-line option, which remarks and errors carry.
_TITRES = {
    "--table": N_("Nom de la table"),
    "--feuille": N_("Feuilles à lire"),
    "--separateur": N_("Séparateur"),
    "--ligne-entete": N_("Ligne de l'en-tête (0 : aucun)"),
    "--hauteur-entete": N_("Nombre de lignes d'en-tête"),
    "--decimale": N_("Signe décimal"),
    "--ordre-dates": N_("Ordre des dates"),
    "--lignes-longues": N_("Lignes trop longues"),
    "--tout-garder": N_("Garder les totaux et les notes"),
    "--sans-totaux": N_("Écarter les totaux douteux"),
    "--libelles": N_("Libellés écrits une fois par groupe"),
    "--cote-a-cote": N_("De part et d'autre d'une colonne vide"),
    "--sans-depliage": N_("Ne pas déplier les périodes en colonnes"),
    "--sans-guillemets": N_("Lire les guillemets comme du texte"),
}
_LECTURES = (
    *("--libelles", "--cote-a-cote", "--decimale", "--ordre-dates"),
    *("--sans-totaux", "--tout-garder", "--sans-depliage"),
)
_CHOIX: Mapping[str, Mapping[str, str]] = {
    "separateur": {
        ";": N_("Point-virgule"),
        ",": N_("Virgule"),
        "\t": N_("Tabulation"),
        "|": N_("Barre verticale"),
        " ": N_("Espace"),
    },
    "decimale": {"virgule": N_("Virgule (1.234,5)"), "point": N_("Point (1,234.5)")},
    "ordre_dates": {"jma": N_("Jour, puis mois"), "mja": N_("Mois, puis jour")},
    "libelles": {"recopier": N_("Les recopier vers le bas"), "laisser": N_("Laisser les vides")},
    "cote_a_cote": {"separer": N_("Des tables distinctes"), "reunir": N_("Une seule table")},
    "lignes_longues": {"garder": N_("Les garder"), "ignorer": N_("Les ignorer")},
}


@dataclass
class Depose:
    """What the page remembers of one uploaded file."""

    cle: str
    options: Options = field(default_factory=Options)
    # The outcome of the last reading, and what it was made with.
    issue: FichierLu | ErreurImport | None = None
    lu_avec: object = None
    # It has been read again, in the light of the other files.
    confronte: bool = False
    feuilles: tuple[str, ...] = ()
    # Reads the file without the options of its earlier editions.
    oublier: bool = False
    # The columns to mask, for each of its tables: by sheet, and rank in the sheet.
    masques: dict[tuple[str, int], set[str]] = field(default_factory=dict)


def afficher_options(depose: Depose) -> None:
    with st.popover(_("Options de lecture"), icon=":material/tune:"):
        colonnes = st.columns(2)
        cites = [o for o in _TITRES if o != "--feuille" or len(depose.feuilles) > 1]
        for rang, option in enumerate(cites):
            with colonnes[rang % 2]:
                afficher_champ(depose, option, "menu")
        afficher_champ(depose, "--oublier", "menu")


def afficher_choix(depose: Depose, lecture: FichierLu) -> None:
    """The readings that this file leaves open, and those already chosen so they can be undone."""
    citees = {remarque.option for remarque in lecture.remarques}
    ouvertes = [o for o in _LECTURES if o in citees or getattr(depose.options, _attribut(o))]
    for debut in range(0, len(ouvertes), 3):
        colonnes = st.columns(3, vertical_alignment="bottom")
        for colonne, option in zip(colonnes, ouvertes[debut:], strict=False):
            with colonne:
                afficher_champ(depose, option, "choix")


def _attribut(option: str) -> str:
    return "feuilles" if option == "--feuille" else option.removeprefix("--").replace("-", "_")


def afficher_champ(depose: Depose, option: str, lieu: str) -> None:
    """Draws nothing for an option that has no field. `lieu` lets one show in two places."""
    if option == "--oublier":
        st.session_state[cle := f"{depose.cle}_oublier_{lieu}"] = depose.oublier
        st.checkbox(
            _("Ne pas reprendre les options de l'import précédent"),
            key=cle,
            on_change=lambda: setattr(depose, "oublier", st.session_state[cle]),
        )
    if option not in _TITRES:
        return
    nom = _attribut(option)
    cle = f"{depose.cle}_{nom}_{lieu}"
    valeur = getattr(depose.options, nom)
    st.session_state[cle] = list(valeur) if nom == "feuilles" else valeur

    def retenir() -> None:
        depose.options = replace(depose.options, **{nom: st.session_state[cle]})

    titre, automatique = _(_TITRES[option]), _("Automatique")
    commun: dict[str, Any] = {"key": cle, "on_change": retenir}
    if nom in _CHOIX:
        titres = {choix: _(texte) for choix, texte in _CHOIX[nom].items()}
        st.selectbox(titre, titres, None, titres.__getitem__, placeholder=automatique, **commun)
    elif isinstance(valeur, bool):
        st.checkbox(titre, **commun)
    elif nom == "feuilles":
        st.multiselect(titre, depose.feuilles, placeholder=automatique, **commun)
    elif nom == "table":
        st.text_input(titre, placeholder=automatique, **commun)
    else:
        minimum = 0 if nom == "ligne_entete" else 1
        st.number_input(titre, minimum, value=None, step=1, placeholder=automatique, **commun)

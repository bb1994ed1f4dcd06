"""The empty page: what to ask, what can be asked about, and which model answers."""

from html import escape

import streamlit as st

from agent.connaissance import Connaissance, connaitre
from agent.modeles.choix import LOCAL, modele_configure
from data.catalogue.modele import Terme
from data.langue import _
from data.texte import libelle
from pages.commun import demarrage, inerte
from pages.vues_analyse import actions
from pages.vues_analyse.actions import Situation

_EXEMPLES = 6
_PASTILLES_MAX = 40


def afficher_l_accueil(situation: Situation) -> None:
    st.title(_("Que voulez-vous savoir ?"), anchor=False)
    connaissance = connaitre(situation.contexte)
    catalogue = connaissance.catalogue
    inerte.paragraphe(
        " ".join(
            [
                str(catalogue.description) or f"{connaissance.source.titre}.",
                _("Chaque chiffre vient d'une requête, et chaque requête est journalisée."),
            ]
        ),
        discret=True,
    )
    with st.container(key="vigie_exemples"), st.grid(3, min_column_width=220):
        for rang, exemple in enumerate(_exemples(situation, connaissance)[:_EXEMPLES]):
            st.button(
                inerte.etiquette(exemple),
                key=f"exemple_{rang}",
                width="stretch",
                wrap=True,
                on_click=actions.poser,
                args=(exemple,),
            )
    afficher_le_catalogue(connaissance)
    _afficher_le_modele()
    demarrage.preparer_les_reponses(connaissance)


def _exemples(situation: Situation, connaissance: Connaissance) -> list[str]:
    if ecrits := connaissance.catalogue.exemples.courants():
        return ecrits
    # Making some up takes the reader, which is slow to import.
    from agent.atelier.relances import proposer_des_exemples

    return proposer_des_exemples(situation.contexte)


def _pastille(texte: str, bulle: str = "", classe: str = "") -> str:
    return f'<span class="vigie-pastille {classe}" title="{escape(bulle)}">{escape(texte)}</span>'


def _rangee(titre: str, pastilles: list[str]) -> str:
    reste = len(pastilles) - _PASTILLES_MAX
    suite = [_pastille(_("et {nombre} autres").format(nombre=reste))] if reste > 0 else []
    contenu = "".join(pastilles[:_PASTILLES_MAX] + suite)
    return f"<dt>{escape(titre)}</dt><dd>{contenu}</dd>" if pastilles else ""


def _terme(nom: str, terme: Terme) -> str:
    return _pastille(libelle(str(terme.libelle) or nom), str(terme.description))


def afficher_le_catalogue(connaissance: Connaissance) -> None:
    catalogue, tables = connaissance.catalogue, connaissance.structure.tables
    rangees = {
        _("Mesures"): [_terme(*entree) for entree in catalogue.mesures.items()],
        _("Axes"): [_terme(*entree) for entree in catalogue.axes.items()],
        _("Tables"): [
            _pastille(
                libelle(t.nom), ", ".join(libelle(c.nom) for c in t.colonnes if not c.masquee)
            )
            for t in tables
        ],
        _("Masqué"): [
            _pastille(f"{libelle(table.nom)} · {libelle(colonne.nom)}", classe="vigie-masque")
            for table in tables
            for colonne in table.colonnes
            if colonne.masquee
        ],
    }
    st.html(f'<dl class="vigie-catalogue">{"".join(_rangee(*r) for r in rangees.items())}</dl>')


def _afficher_le_modele() -> None:
    if (modele := modele_configure()) != LOCAL:
        avis = _(
            "Modèle : {modele}. Il reçoit votre question, le schéma autorisé et au plus 50 lignes "
            "par résultat, jamais une valeur masquée."
        )
        inerte.paragraphe(avis.format(modele=modele), discret=True)
        return
    st.info(
        _(
            "**Aucun modèle de langage n'est utilisé.** Vigie lit votre question avec le "
            "catalogue, sans rien envoyer hors de cette machine, et vous dit ce qu'il ne "
            "comprend pas. Pour les questions libres, ajoutez `GOOGLE_API_KEY` (ou "
            "`MODEL=openai/…`) au fichier `.env`, puis relancez."
        ),
        icon=":material/lock:",
    )

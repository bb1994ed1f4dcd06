"""On the Analysis page: pins an answer to a board."""

import streamlit as st

from agent.indicateurs.libelles import majuscule
from agent.question.tour import Tour
from agent.tableaux import depot, epinglage
from agent.tableaux.mois import Regle
from agent.tableaux.regles import nommer_regle
from agent.tableaux.tuile import Tuile
from audit.contexte import Contexte
from data.environnement import RACINE
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees, reprendre_session

_NOUVEAU = ""


def choisir_la_periode(tuile: Tuile, choix: dict[Regle | None, str]) -> Tuile:
    """`choix` gives the dates that each rule would cover."""
    if len(choix) < 2:
        if tuile.genre != "commentaire":
            st.caption(
                _(
                    "Cette tuile sera recalculée à chaque ouverture, mais ne suivra pas le mois du "
                    "tableau : ses dates sont dans son SQL, ou rien ne date son chiffre."
                )
            )
        return tuile
    regles = list(choix)
    rang = st.radio(
        _("Période"),
        range(len(regles)),
        format_func=lambda rang: nommer_regle(regles[rang]),
        captions=[inerte.etiquette(majuscule(dates)) for dates in choix.values()],
    )
    return tuile.avec(regle=regles[rang])


def choisir_l_axe(tuile: Tuile) -> Tuile:
    if tuile.genre != "ecart":
        return tuile
    titre = _("Chercher chaque mois l'axe qui explique le mieux l'écart")
    return tuile.avec(axe_libre=st.checkbox(titre, tuile.axe_libre))


def epingler(source: str, tour: Tour) -> None:
    utilisateur = reprendre_session("analyser")
    with erreurs_affichees():
        contexte = Contexte(utilisateur, source)
        tuile, *autres = epinglage.tuiles_de(contexte, tour)
        offerts = {
            tableau.id: tableau
            for tableau in depot.lister(utilisateur)
            if tableau.source == source and tableau.acces != "lire"
        }
        noms = {id_: t.titre for id_, t in offerts.items()} | {_NOUVEAU: _("Nouveau tableau")}
        siens = (id_ for id_, tableau in offerts.items() if tableau.proprietaire == utilisateur.id)
        dernier = st.session_state.get("tableau_epingle")
        defaut = dernier if dernier in offerts else next(siens, _NOUVEAU)
        with (formulaire := st.empty()).container():
            id_ = st.selectbox(
                _("Tableau de bord"), list(noms), [*noms].index(defaut), noms.__getitem__
            )
            with st.form("epingler", border=False):
                nom = "" if id_ else st.text_input(_("Nom du tableau"), max_chars=depot.TITRE_MAX)
                titre = st.text_input(
                    _("Titre de la tuile"),
                    tuile.titre,
                    depot.TITRE_MAX,
                    placeholder=_("Automatique, sans la période"),
                )
                tuile = choisir_la_periode(tuile, epinglage.choix_de_periode(contexte, tuile))
                tuile = choisir_l_axe(tuile).avec(titre=titre)
                if not st.form_submit_button(_("Épingler"), type="primary"):
                    return
        tableau = offerts.get(id_) or depot.creer(utilisateur, source, nom)
        depot.ajouter(utilisateur, tableau, tuile, *autres)
        st.session_state.update(tableau_epingle=tableau.id, tableau=tableau.id)
        with formulaire.container():
            inerte.alerte(_("Épinglée à « {titre} ».").format(titre=tableau.titre), "success")
            st.page_link(
                RACINE / "pages" / "tableaux.py",
                label=_("Ouvrir le tableau"),
                icon=":material/dashboard:",
                query_params={"t": tableau.id},
            )

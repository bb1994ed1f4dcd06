"""The tab that adds an existing database as a source."""

from pathlib import Path

import streamlit as st

from audit.administration import bases
from audit.contexte import Contexte
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_donnees import rapports


def afficher_connexion(utilisateur: Utilisateur) -> None:
    tete = st.container()
    gauche, droite = st.columns(2)
    with gauche.form("connexion_fichier", height="stretch"), erreurs_affichees():
        st.subheader(_("Fichier SQLite ou DuckDB"), anchor=False)
        explication = _(
            "Le fichier reste où il est, sur la machine de Vigie, et n'est jamais modifié. "
            "Ses tables actuelles sont autorisées."
        )
        inerte.paragraphe(explication, discret=True)
        chemin = st.text_input(_("Chemin du fichier"), placeholder="~/compta.sqlite")
        nom = st.text_input(_("Nom de la source"), placeholder="compta").strip()
        if st.form_submit_button(_("Ajouter ce fichier"), type="primary"):
            rapports.oublier()
            # Windows copies a path with its quotes.
            fichier = Path(chemin.strip().strip('"'))
            with st.spinner(_("Lecture de la base…")):
                rapport = bases.enregistrer_fichier(Contexte(utilisateur, nom), fichier)
            rapports.retenir("connexion", nom, rapport)
    with droite.form("connexion_serveur", height="stretch"), erreurs_affichees():
        st.subheader(_("Serveur PostgreSQL ou Trino"), anchor=False)
        explication = _(
            "Son adresse (postgresql://… ou trino://…) reste dans une variable d'environnement. "
            "Ses tables sont cachées tant que vous ne les autorisez pas."
        )
        inerte.paragraphe(explication, discret=True)
        variable = st.text_input(_("Nom de la variable"), placeholder="ENTREPOT_URL").strip()
        nom = st.text_input(_("Nom de la source"), placeholder="entrepot").strip()
        if st.form_submit_button(_("Ajouter ce serveur"), type="primary"):
            rapports.oublier()
            with st.spinner(_("Lecture de la base…")):
                rapport = bases.ajouter_serveur(Contexte(utilisateur, nom), variable)
            rapports.retenir("connexion", nom, rapport)
    with tete:
        rapports.afficher(utilisateur, "connexion")

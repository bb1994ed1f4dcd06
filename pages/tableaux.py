"""The boards page: pinned answers, for one month."""

from pages.commun.session import erreurs_affichees, ouvrir_page
from pages.vues_tableaux.page import afficher_la_page

utilisateur = ouvrir_page("analyser")

with erreurs_affichees():
    afficher_la_page(utilisateur)

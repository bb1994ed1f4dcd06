"""The auditor's page."""

from pages.commun.session import ouvrir_page
from pages.vues_audit.navigation import afficher_page

afficher_page(ouvrir_page("auditer"))

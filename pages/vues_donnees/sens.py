"""The tab that shows what Vigie understood of a source, and what its analysts have explained."""

from functools import partial

import streamlit as st

from agent import lecons
from agent.connaissance import Connaissance, connaitre
from agent.enseignement import corrections
from agent.enseignement.portrait import Portrait
from agent.modeles.choix import LOCAL, modele_configure
from audit.contexte import Contexte
from data.catalogue import Axe, Mesure
from data.formats import formater_nombre
from data.langue import _, ngettext
from data.texte import libelle
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.vues_donnees import elements, enseignement
from pages.vues_donnees.ebauche import afficher_l_ebauche
from pages.vues_donnees.enseignement import nom_du_mois, titre_du_role
from pages.vues_donnees.sources import choisir_la_source

_CHOIX_MONTRES = 20


def afficher_le_sens(utilisateur: Utilisateur) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (nom := choisir_la_source(utilisateur)):
            return
        contexte = Contexte(utilisateur, nom)
        connaissance = connaitre(contexte)
        tables = [*connaissance.tables]
        table = st.selectbox(_("Table"), tables, key=f"sens_table_{nom}", width=320)
        elements.lien_vers_les_questions(nom, "sens_question")
    if not table:
        inerte.alerte(_("Cette source n'autorise encore aucune table."))
        return
    connaissance.etudier(contexte, [table])
    portrait = Portrait(connaissance, table)
    gauche, droite = st.columns([3, 2])
    with gauche, st.container(border=True):
        st.subheader(inerte.etiquette(libelle(table)), anchor=False)
        _afficher_le_resume(portrait)
        _afficher_les_colonnes(portrait)
        _afficher_les_mesures_ecrites(portrait)
    with droite:
        with st.container(border=True):
            enseignement.afficher_les_corrections(contexte, portrait)
        with st.container(border=True):
            _afficher_les_choix(contexte, connaissance)
        if (modele := modele_configure()) != LOCAL:
            with st.container(border=True):
                afficher_l_ebauche(contexte, table, modele)


def _afficher_le_resume(portrait: Portrait) -> None:
    catalogue, table = portrait.connaissance.catalogue, portrait.table
    lignes = portrait.connaissance.profil(table).lignes
    jointures = [j for j in catalogue.jointures if table in (j.table, j.table_cible)]
    faits = {
        _("Lignes"): [formater_nombre(lignes)] if lignes else [],
        _("Montant principal"): [str(portrait.montant.libelle)] if portrait.montant else [],
        _("Date principale"): [str(portrait.date.libelle)] if portrait.date else [],
        _("Début de l'exercice"): [nom_du_mois(catalogue.debut_exercice)],
        _("Lignes hors des montants"): portrait.annulations,
        _("Jointures"): [*map(enseignement.decrire_la_jointure, jointures)],
    }
    inerte.fiche({titre: valeurs for titre, valeurs in faits.items() if valeurs})


def _afficher_les_colonnes(portrait: Portrait) -> None:
    lignes = []
    for colonne in portrait.connaissance.tables[portrait.table].colonnes:
        terme, role = portrait.terme_de(colonne.nom), portrait.roles.get(colonne.nom)
        titre = titre_du_role(role) if role else str(terme.libelle if terme else "")
        if colonne.nom in portrait.notice.roles:
            titre = _("{role} (corrigé)").format(role=titre)
        mesure = terme if isinstance(terme, Mesure) else None
        lignes.append(
            [
                colonne.nom,
                _("masquée") if colonne.masquee else titre,
                mesure.unite if mesure else "",
                portrait.calcul_de(mesure) if mesure else "",
                _autres_mots(terme) if terme else "",
            ]
        )
    inerte.tableau([_("Colonne"), _("Rôle"), _("Unité"), _("Calcul"), _("Autres mots")], lignes)


def _afficher_les_mesures_ecrites(portrait: Portrait) -> None:
    ecrites = portrait.connaissance.ecrit.mesures
    lignes = [
        [str(mesure.libelle), ecrites[nom].expression, mesure.unite, _autres_mots(mesure)]
        for nom, mesure in portrait.mesures.items()
        if nom in ecrites
    ]
    if lignes:
        inerte.tableau([_("Mesure"), _("Formule"), _("Unité"), _("Autres mots")], lignes)


def _autres_mots(terme: Mesure | Axe) -> str:
    indices = terme.indices.courants() if isinstance(terme, Mesure) else []
    mots = dict.fromkeys([*terme.synonymes.courants()[::-1], *indices])
    # A pattern such as `{a|b}` is for the file.
    simples = [mot for mot in mots if "{" not in mot and mot != str(terme.libelle)]
    return ", ".join(simples[:6]) + "…" * (len(simples) > 6)


def _afficher_les_choix(contexte: Contexte, connaissance: Connaissance) -> None:
    st.subheader(_("Choix des analystes"), anchor=False)
    enseignement.afficher_l_issue("choix")
    if not (retenues := lecons.de_la_source(contexte)):
        inerte.paragraphe(
            _("Quand un analyste précise le sens d'un mot, vous pouvez l'adopter ici pour tous."),
            discret=True,
        )
    for lecon in retenues[:_CHOIX_MONTRES]:
        terme = corrections.terme_de(connaissance, lecon.terme)
        phrase = ngettext(
            "« {mot} » = {terme}, pour {nombre} analyste",
            "« {mot} » = {terme}, pour {nombre} analystes",
            lecon.analystes,
        )
        sens = terme.libelle if terme else lecon.terme
        with st.container(horizontal=True, vertical_alignment="center"):
            inerte.paragraphe(phrase.format(mot=lecon.mot, terme=sens, nombre=lecon.analystes))
            for titre, agir in (
                (_("Adopter"), corrections.adopter),
                (_("Écarter"), corrections.ecarter),
            ):
                cle = f"{agir.__name__}_{contexte.source}/{lecon.mot}/{lecon.terme}"
                if st.button(titre, key=cle):
                    enseignement.appliquer("choix", partial(agir, contexte, lecon))

"""An imported source's files and earlier versions, with the means to delete a table or go back."""

from functools import partial

import streamlit as st

from audit.administration import retours
from audit.contexte import Contexte
from data.formats import formater_instant, formater_nombre
from data.importation.existant import BaseImportee
from data.importation.versions import Version
from data.langue import _
from pages.commun import inerte
from pages.vues_donnees import confirmation, elements, rapports
from pages.vues_donnees.confirmation import ActionAConfirmer


def afficher_fichiers(contexte: Contexte) -> None:
    st.subheader(_("Fichiers et versions"), anchor=False)
    contenu = retours.contenu(contexte) or BaseImportee()
    lignes = [
        {
            _("Table"): table.nom,
            _("Fichier"): " › ".join(filter(None, (apport.fichier, apport.feuille))),
            _("Lignes"): formater_nombre(apport.lignes),
            _("Importé le"): formater_instant(apport.importe_le.astimezone())
            if apport.importe_le
            else "",
            "SHA-256": apport.empreinte,
        }
        for table in contenu.tables.values()
        for apport in table.provenance.fichiers
    ]
    if lignes:
        st.dataframe(lignes, hide_index=True, height="content" if len(lignes) <= 8 else 318)
    lieu = f"{contexte.source}/fichiers"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if versions := retours.lister(contexte):
            _offrir_le_retour(contexte, versions, lieu)
        if contenu.tables:
            _offrir_la_suppression(contexte, contenu, lieu)
    if not versions:
        inerte.paragraphe(_("Chaque import gardera la version qu'il remplace."), discret=True)
    confirmation.afficher_la_question(lieu)
    confirmation.afficher_l_issue(lieu)
    rapports.afficher(contexte.utilisateur, "sources", contexte.source)


def _offrir_le_retour(contexte: Contexte, versions: list[Version], lieu: str) -> None:
    titres = {
        v.numero: f"{v.numero} · {formater_instant(v.ecrite_le.astimezone())}"
        + f" ({_('annulée')})" * v.annulee
        for v in sorted(versions, key=lambda version: version.annulee)
    }
    numero = st.selectbox(
        _("Version précédente"), titres, format_func=titres.__getitem__, width=300
    )

    def restaurer() -> str:
        rapports.retenir("sources", contexte.source, retours.restaurer(contexte, numero))
        return ""

    question = _(
        "Toutes les tables de « {nom} » reviendront à la version {version}, sous les règles "
        "d'aujourd'hui. La version actuelle sera gardée."
    ).format(nom=contexte.source, version=titres[numero])
    bouton = _("Restaurer la version {numero}").format(numero=numero)
    demande = ActionAConfirmer(lieu, question, bouton, restaurer)
    confirmation.proposer(_("Restaurer"), f"restaurer_{lieu}", ":material/history:", demande)


def _offrir_la_suppression(contexte: Contexte, contenu: BaseImportee, lieu: str) -> None:
    nom = st.selectbox(_("Table à supprimer"), list(contenu.tables), width=260)
    question = _("La table « {nom} » ({lignes}) ne sera plus que dans la version précédente.")
    demande = ActionAConfirmer(
        lieu,
        question.format(nom=nom, lignes=elements.compter_lignes(contenu.tables[nom].lignes)),
        _("Supprimer la table « {nom} »").format(nom=nom),
        partial(_supprimer, contexte, nom),
    )
    confirmation.proposer(_("Supprimer"), f"supprimer_{lieu}", ":material/delete:", demande)


def _supprimer(contexte: Contexte, nom: str) -> str:
    retours.supprimer_table(contexte, nom)
    return _("La table « {nom} » est supprimée. La version précédente la garde.").format(nom=nom)

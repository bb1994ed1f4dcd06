"""The import tab: upload, check what was read, say where it goes, import."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from audit.administration import imports
from audit.administration.imports import Apercu
from audit.contexte import Contexte
from data.configuration import configuration
from data.environnement import dossier
from data.erreurs import ErreurVigie
from data.fichiers import etat_du_fichier
from data.importation.depot import base_importee, sources_importees
from data.importation.etiquettes import serie
from data.importation.lecture import identifiant, lire_octets
from data.importation.memoire import doutes
from data.importation.modeles import ErreurImport, FichierLu
from data.importation.plan import Choix, Destination
from data.langue import _, langue_courante, ngettext
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.vues_donnees import piles, rapports
from pages.vues_donnees.options import Depose, afficher_champ, afficher_choix, afficher_options

_DEPOSES, _APERCU = "import_deposes", "import_apercu"
# Numbers the uploader: a new one is the only way to empty it.
_TOUR = "import_tour"


def afficher_importation(utilisateur: Utilisateur) -> None:
    tete = st.container()
    tour = st.session_state.setdefault(_TOUR, 0)
    _traduire_le_depot()
    fichiers = st.file_uploader(
        _("Fichiers CSV, TSV, Excel ou Parquet"),
        accept_multiple_files=True,
        key=f"import_fichiers_{tour}",
    )
    # Its own place, or it would linger under the first preview.
    accueil = st.empty()
    connus = st.session_state.get(_DEPOSES, {})
    deposes = {f.file_id: connus.get(f.file_id) or Depose(f.file_id) for f in fichiers}
    st.session_state[_DEPOSES] = deposes
    if not fichiers:
        st.session_state.pop(_APERCU, None)
        with tete:
            affiche = rapports.afficher(utilisateur, "import")
        if not affiche:
            with accueil.container():
                _afficher_accueil()
        return
    rapports.oublier()
    if not (source := _choisir_source(fichiers, tour)):
        return
    contexte = Contexte(utilisateur, source)
    with st.container():
        for fichier in fichiers:
            _lire(contexte, fichier, deposes[fichier.file_id])
        # What one file proves of its dates and numbers settles another's doubts.
        lues = [d.issue for d in deposes.values() if isinstance(d.issue, FichierLu)]
        for fichier in fichiers:
            depose = deposes[fichier.file_id]
            voisines = [lue for lue in lues if lue.conventions and lue is not depose.issue]
            if voisines and not depose.confronte and depose.issue and doutes(depose.issue):
                _lire(contexte, fichier, depose, voisines)
    _afficher_fichiers(contexte, [(f.name, deposes[f.file_id]) for f in fichiers], tour)


def _traduire_le_depot() -> None:
    """Streamlit's uploader has English words of its own, and no setting for them."""
    textes = {
        '[data-testid="stFileUploaderDropzone"] > span button p': _("Choisir des fichiers"),
        '[data-testid="stFileUploaderDropzoneInstructions"] span': _(
            "ou déposez-les ici (1 Go au plus par fichier)"
        ),
    }
    regles = (
        f'{cible} {{ font-size: 0; }} {cible}::after {{ content: "{texte}"; font-size: 0.9rem; }}'
        for cible, texte in textes.items()
    )
    st.html(f"<style>{' '.join(regles)}</style>")


def _afficher_accueil() -> None:
    etapes = (
        (
            ":material/table_view: " + _("Tels quels"),
            _(
                "Titres, notes, totaux, virgules décimales, dates à la française : Vigie retrouve "
                "le tableau et vous dit ce qu'il a écarté ou supposé."
            ),
        ),
        (
            ":material/visibility_off: " + _("Protégés d'emblée"),
            _(
                "Mots de passe, e-mails, téléphones, IBAN, numéros de carte et de sécurité "
                "sociale sont masqués d'office. "
                "Vous choisissez les autres colonnes à masquer."
            ),
        ),
        (
            ":material/forum: " + _("Prêts à interroger"),
            _(
                "Vérifiez l'aperçu, corrigez un type au besoin, puis posez vos questions, "
                "avec ou sans modèle de langage."
            ),
        ),
    )
    for colonne, (titre, texte) in zip(st.columns(3, border=True), etapes, strict=True):
        with colonne:
            st.markdown(f"**{titre}**")
            inerte.paragraphe(texte, discret=True)


def _proposer_une_source(fichiers: Sequence[UploadedFile]) -> str:
    """The one that already has files of this series, or else a name for a new one."""
    reglages, premier = configuration(), fichiers[0].name
    existantes = sources_importees(reglages)
    proposee = identifiant(PurePath(premier).stem)
    if proposee in existantes:
        return proposee
    for nom in existantes:
        if serie(premier) and serie(premier) in map(serie, reglages.sources[nom].fichiers.values()):
            return nom
    if len(fichiers) > 1 and serie(premier):
        proposee = identifiant(serie(premier))
    while proposee in reglages.sources:
        proposee += "_2"
    return proposee


def _choisir_source(fichiers: Sequence[UploadedFile], tour: int) -> str | None:
    """None until the administrator has said what to do of a name that is taken."""
    existantes, cible = sources_importees(configuration()), f"import_cible_{tour}"
    proposee = _proposer_une_source(fichiers)
    with st.container(horizontal=True):
        if existantes:
            titres = {"": _("Une nouvelle source")} | {nom: nom for nom in existantes}
            st.session_state.setdefault(cible, proposee if proposee in titres else "")
            if choisie := st.selectbox(
                _("Importer dans"), titres, format_func=titres.__getitem__, key=cible, width=320
            ):
                return choisie
        nom = st.text_input(_("Nom de la source"), proposee, width=320, key=f"import_nom_{tour}")
    if not (prise := next((n for n in existantes if n.casefold() == nom.strip().casefold()), None)):
        if not nom.strip():
            inerte.alerte(_("Donnez un nom à la nouvelle source."))
        return nom.strip()
    question = _(
        "La source « {nom} » existe déjà. Y importer ces fichiers ? Sinon, changez de nom."
    )
    inerte.alerte(question.format(nom=prise), "warning")
    st.button(
        inerte.etiquette(_("Utiliser la source « {nom} »").format(nom=prise)),
        on_click=st.session_state.update,
        args=({cible: prise},),
    )
    return None


def _lire(
    contexte: Contexte, fichier: UploadedFile, depose: Depose, voisines: Sequence[FichierLu] = ()
) -> None:
    # A new source remembers no option, so typing its name reads nothing again.
    memoire = contexte.source in sources_importees(configuration()) and not depose.oublier
    demande = (depose.options, memoire and contexte.source, langue_courante())
    if depose.lu_avec == demande and not voisines:
        return
    texte = inerte.etiquette(_("Lecture de {fichier}…").format(fichier=fichier.name))
    barre = st.progress(0.05, texte)
    lire = partial(
        lire_octets,
        fichier.name,
        fichier.getvalue(),
        progression=lambda p: barre.progress(p, texte),
    )
    depose.issue = imports.lire(
        contexte, fichier.name, lire, depose.options, voisines, oublier=depose.oublier
    )
    if isinstance(depose.issue, FichierLu):
        depose.feuilles = depose.issue.feuilles
    depose.lu_avec, depose.confronte = demande, bool(voisines)
    barre.empty()


def _apercu(
    contexte: Contexte, lectures: Sequence[FichierLu], choix: Choix
) -> tuple[list[Destination], Choix, Apercu | ErreurVigie]:
    """Asked for, and so logged, only when it would differ from the one on screen."""
    lus = {
        cle: (depose.lu_avec, depose.confronte)
        for cle, depose in st.session_state[_DEPOSES].items()
    }
    base = etat_du_fichier(dossier() / base_importee(contexte.source))
    demande = (contexte.source, lus, choix, configuration(), base)
    if st.session_state.get(_APERCU, [None])[0] != demande:
        destinations: list[Destination] = []
        issue: Apercu | ErreurVigie
        try:
            with st.spinner(_("Essai de l'import…")):
                destinations = imports.diriger(contexte, lectures, choix)
                choix = replace(choix, modes={d.pile.nom: d.mode for d in destinations})
                issue = imports.apercevoir(contexte, lectures, choix)
        except ErreurVigie as cause:
            issue = cause
        st.session_state[_APERCU] = (demande, (destinations, choix, issue))
    connu: tuple[list[Destination], Choix, Apercu | ErreurVigie] = st.session_state[_APERCU][1]
    return connu


def _afficher_fichiers(
    contexte: Contexte, deposes: Sequence[tuple[str, Depose]], tour: int
) -> None:
    lectures = [d.issue for _nom, d in deposes if isinstance(d.issue, FichierLu)]
    reponses = piles.Reponses(f"import_{tour}_{contexte.source}", [d for _nom, d in deposes])
    destinations, choix, issue = (
        _apercu(contexte, lectures, reponses.choix()) if lectures else ([], Choix(), None)
    )
    apercu = issue if isinstance(issue, Apercu) else None
    masquer: list[str] = []
    semblables = _semblables([depose for _nom, depose in deposes], destinations)
    cartes = st.container()
    titre = ngettext(
        "{nombre} autre fichier, lu de la même façon",
        "{nombre} autres fichiers, lus de la même façon",
        len(semblables),
    )
    repli = st.expander(titre.format(nombre=len(semblables))) if semblables else cartes
    for nom, depose in deposes:
        with (repli if depose.cle in semblables else cartes).container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(inerte.etiquette(nom), anchor=False)
                afficher_options(depose)
            if isinstance(depose.issue, ErreurImport):
                _afficher_l_erreur(depose, depose.issue)
            elif depose.issue:
                for destination in destinations:
                    masquer += piles.afficher(destination, depose, reponses, apercu)
                _afficher_remarques(depose.issue)
                afficher_choix(depose, depose.issue)
    if isinstance(issue, ErreurVigie):
        inerte.erreur(issue)
    piles.afficher_les_consequences(apercu, destinations, reponses)
    pret = bool(apercu) and len(lectures) == len(deposes)
    if st.button(_("Importer"), type="primary", icon=":material/check:", disabled=not pret):
        with st.spinner(_("Écriture de la source…")):
            rapport = imports.importer(contexte, lectures, masquer, choix)
            # Before anything is drawn, which is when a second click would stop this run.
            st.session_state[_TOUR] += 1
            # The remarks have just been read in the preview.
            rapports.retenir("import", contexte.source, replace(rapport, remarques=()))
        st.rerun()


def _semblables(deposes: Sequence[Depose], destinations: Sequence[Destination]) -> set[str]:
    """The files that only add rows to an earlier one's table, and raise no new remark."""
    tetes = [destination.pile.morceaux[0].lecture for destination in destinations]
    dites: set[str] = set()
    semblables = set()
    for depose in deposes:
        if tetes and isinstance(lecture := depose.issue, FichierLu):
            # Each month's total is skipped at another row.
            remarques = {re.sub(r"\d+", "", remarque.texte) for remarque in lecture.remarques}
            if remarques <= dites and not any(lecture is tete for tete in tetes):
                semblables.add(depose.cle)
            dites |= remarques
    return semblables


def _afficher_l_erreur(depose: Depose, erreur: ErreurImport) -> None:
    inerte.erreur(erreur)
    with st.container(width=320):
        afficher_champ(depose, erreur.option, "erreur")
    if depose.options.types and st.button(_("Rétablir les types"), key=depose.cle):
        depose.options = replace(depose.options, types={})
        st.rerun()


def _afficher_remarques(lecture: FichierLu) -> None:
    if not lecture.remarques:
        return
    titre = _("Ce que Vigie a écarté ou supposé ({nombre})").format(nombre=len(lecture.remarques))
    with st.expander(titre, expanded=True, icon=":material/fact_check:"):
        situer = len(lecture.tables) > 1 or len(lecture.feuilles) > 1
        inerte.paragraphe("\n".join(f"• {r if situer else r.texte}" for r in lecture.remarques))

"""The import tab: upload, check what was read, correct it, import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from audit.administration import imports
from audit.administration.imports import Apercu
from audit.contexte import Contexte, Utilisateur
from data.configuration import configuration
from data.erreurs import ErreurVigie
from data.importation.lecture import identifiant, lire_octets
from data.importation.modeles import TYPES, ErreurImport, Lecture, TableLue
from data.importation.plan import sources_importees
from data.langue import _, langue_courante, ngettext
from pages.commun import inerte
from pages.vues_donnees import elements
from pages.vues_donnees.options import Depose, afficher_champ, afficher_options

_DEPOSES, _APERCU, _RAPPORT = "import_deposes", "import_apercu", "import_rapport"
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
    connus = st.session_state.get(_DEPOSES, {})
    deposes = {f.file_id: connus.get(f.file_id) or Depose(f.file_id) for f in fichiers}
    st.session_state[_DEPOSES] = deposes
    if not fichiers:
        st.session_state.pop(_APERCU, None)
        if _RAPPORT in st.session_state:
            with tete:
                elements.afficher_rapport("import", *st.session_state[_RAPPORT])
        else:
            _afficher_accueil()
        return
    st.session_state.pop(_RAPPORT, None)
    contexte = Contexte(utilisateur, _choisir_source(fichiers[0].name, tour))
    with st.container():
        for fichier in fichiers:
            _lire(fichier, deposes[fichier.file_id])
    _afficher_fichiers(contexte, [(f.name, deposes[f.file_id]) for f in fichiers])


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
                "Les adresses e-mail, les téléphones et les IBAN sont masqués d'office. "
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


def _choisir_source(premier_fichier: str, tour: int) -> str:
    existantes = sources_importees(configuration())
    proposee = identifiant(PurePath(premier_fichier).stem)
    while proposee in configuration().sources and proposee not in existantes:
        proposee += "_2"
    with st.container(horizontal=True):
        if existantes:
            titres = {"": _("Une nouvelle source")} | {nom: nom for nom in existantes}
            rang = list(titres).index(proposee) if proposee in titres else 0
            choisie: str = st.selectbox(
                _("Importer dans"),
                titres,
                rang,
                titres.__getitem__,
                f"import_cible_{tour}",
                width=320,
            )
            if choisie:
                return choisie
        nom = st.text_input(_("Nom de la source"), proposee, width=320, key=f"import_nom_{tour}")
    return nom.strip()


def _lire(fichier: UploadedFile, depose: Depose) -> None:
    demande = (depose.options, langue_courante())
    if depose.lu_avec == demande:
        return
    texte = inerte.etiquette(_("Lecture de {fichier}…").format(fichier=fichier.name))
    barre = st.progress(0.05, texte)
    try:
        depose.issue = lire_octets(
            fichier.name, fichier.getvalue(), depose.options, lambda p: barre.progress(p, texte)
        )
        depose.feuilles = depose.issue.feuilles
    except ErreurImport as cause:
        depose.issue = cause
    depose.lu_avec = demande
    barre.empty()


def _apercu(contexte: Contexte, lectures: Sequence[Lecture]) -> Apercu:
    """Asked for, and so logged, only when it would differ from the one on screen."""
    deposes = st.session_state[_DEPOSES]
    lus = {cle: depose.lu_avec for cle, depose in deposes.items()}
    demande = (contexte.source, lus, configuration())
    if st.session_state.get(_APERCU, [None])[0] != demande:
        st.session_state[_APERCU] = (demande, imports.apercevoir(contexte, lectures))
    apercu: Apercu = st.session_state[_APERCU][1]
    return apercu


def _afficher_fichiers(contexte: Contexte, deposes: Sequence[tuple[str, Depose]]) -> None:
    lectures = [d.issue for _nom, d in deposes if isinstance(d.issue, Lecture)]
    apercu, obstacle = None, None
    try:
        apercu = _apercu(contexte, lectures) if lectures else None
    except ErreurVigie as cause:
        obstacle = cause
    # The plan may rename tables, but keeps their order.
    prevues = iter(apercu.plan.tables if apercu else ())
    masquer: list[str] = []
    for nom, depose in deposes:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(inerte.etiquette(nom), anchor=False)
                afficher_options(depose)
            if isinstance(depose.issue, ErreurImport):
                inerte.erreur(depose.issue)
                with st.container(width=320):
                    afficher_champ(depose, depose.issue.option, "erreur")
                if depose.options.types and st.button(_("Rétablir les types"), key=depose.cle):
                    depose.options = replace(depose.options, types={})
                    st.rerun()
            elif apercu and depose.issue:
                for lue in depose.issue.tables:
                    masquer += _afficher_table(depose, lue.nom, next(prevues), apercu)
                _afficher_remarques(depose.issue)
    if obstacle:
        inerte.erreur(obstacle)
    for remarque in apercu.plan.consequences if apercu else ():
        inerte.alerte(remarque.texte, "warning")
    pret = bool(apercu) and len(lectures) == len(deposes)
    if st.button(_("Importer"), type="primary", icon=":material/check:", disabled=not pret):
        with st.spinner(_("Écriture de la source…")):
            rapport = imports.importer(contexte, lectures, masquer)
        # The remarks have just been read in the preview.
        st.session_state[_RAPPORT] = (contexte.source, replace(rapport, remarques=()))
        st.session_state[_TOUR] += 1
        st.rerun()


def _afficher_table(depose: Depose, nom_lu: str, table: TableLue, apercu: Apercu) -> list[str]:
    """Returns the columns that the administrator chose to mask."""
    cle = f"{depose.cle}_{nom_lu}"
    types = {colonne.nom: colonne.type for colonne in table.colonnes}
    imposees = [nom for nom in types if f"{table.nom}.{nom}" in apercu.masques]
    largeur = ngettext("{nombre} colonne", "{nombre} colonnes", len(types))
    taille = f"{elements.compter_lignes(table.lignes)} · {largeur.format(nombre=len(types))}"
    st.markdown(f"**{inerte.etiquette(table.nom)}** · {taille}")
    extrait = st.container()
    masques, colonne, type_ = st.columns([2, 1, 1])
    libres = [nom for nom in types if nom not in imposees]
    # Kept while an error hides this field: a forgotten mask would go unnoticed.
    choisies = masques.multiselect(
        _("Colonnes à masquer"),
        libres,
        placeholder=_("Aucune"),
        key=f"{cle}_masques",
        persist_state="page",
    )
    a_typer = colonne.selectbox(_("Changer le type de"), types, key=f"{cle}_colonne")
    st.session_state[f"{cle}_type"] = types[a_typer]

    def retyper() -> None:
        imposes = {**depose.options.types, f"{nom_lu}.{a_typer}": st.session_state[f"{cle}_type"]}
        depose.options = replace(depose.options, types=imposes)

    titres = {nom: elements.titre_du_type(nom) for nom in TYPES}
    type_.selectbox(
        _("Type"), TYPES, format_func=titres.__getitem__, key=f"{cle}_type", on_change=retyper
    )
    with extrait:
        elements.afficher_extrait(types, apercu.extraits[table.nom], {*imposees, *choisies})
    if imposees:
        texte = _("Masquées dès l'import : {noms}.").format(noms=", ".join(imposees))
        inerte.paragraphe(texte, discret=True)
    proposees = [c.nom for c in table.colonnes if c.a_examiner and c.nom in libres]
    elements.proposer_des_masques(proposees, f"{cle}_masques")
    return [f"{table.nom}.{nom}" for nom in choisies]


def _afficher_remarques(lecture: Lecture) -> None:
    if not lecture.remarques:
        return
    titre = _("Ce que Vigie a écarté ou supposé ({nombre})").format(nombre=len(lecture.remarques))
    with st.expander(titre, expanded=True, icon=":material/fact_check:"):
        situer = len(lecture.tables) > 1 or len(lecture.feuilles) > 1
        inerte.paragraphe("\n".join(f"• {r if situer else r.texte}" for r in lecture.remarques))

"""The preview of one table to come: where its files go, its first rows, its masks and types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from audit.administration.imports import Apercu
from data.formats import formater_nombre
from data.importation.empilement import Morceau, cle_de_colonne
from data.importation.modeles import TYPES
from data.importation.plan import Choix, Destination, Mode
from data.langue import N_, _, ngettext
from pages.commun import inerte
from pages.vues_donnees import elements
from pages.vues_donnees.options import Depose

_MODES: dict[Mode, str] = {
    "ajouter": N_("Ajouter ces lignes"),
    "periode": N_("Remplacer la même période"),
    "remplacer": N_("Remplacer toute la table"),
    "creer": N_("Faire une autre table"),
}
_DOUBLONS = {"ignorer": N_("Les ignorer toutes"), "garder": N_("Les garder toutes")}


@dataclass
class Reponses:
    """What the administrator has answered about these files, for this source."""

    cle: str
    deposes: Sequence[Depose]

    def choix(self) -> Choix:
        choix: Choix = st.session_state.get(self.cle, Choix())
        return choix

    def noter(self, champ: str, cle: str) -> None:
        st.session_state[self.cle] = replace(self.choix(), **{champ: st.session_state[cle]})

    def noter_le_mode(self, pile: str, cle: str) -> None:
        modes = {**self.choix().modes, pile: st.session_state[cle]}
        st.session_state[self.cle] = replace(self.choix(), modes=modes)

    def depose(self, morceau: Morceau) -> Depose:
        return next(depose for depose in self.deposes if depose.issue is morceau.lecture)

    def masques(self, morceau: Morceau) -> set[str]:
        """Kept with the file, so that they outlast another name or other options for its table."""
        voisines = [t for t in morceau.lecture.tables if t.feuille == morceau.table.feuille]
        rang = next(rang for rang, table in enumerate(voisines) if table is morceau.table)
        return self.depose(morceau).masques.setdefault((morceau.table.feuille, rang), set())


def afficher(
    destination: Destination, depose: Depose, reponses: Reponses, apercu: Apercu | None
) -> list[str]:
    """Drawn under the pile's first file. Returns the columns that were chosen to be masked."""
    morceaux = destination.pile.morceaux
    if not (siens := [morceau for morceau in morceaux if morceau.lecture is depose.issue]):
        return []
    if siens[0] is not morceaux[0]:
        texte = _("{lignes}, avec celles de la table « {nom} » ci-dessus.")
        lignes = elements.compter_lignes(sum(morceau.table.lignes for morceau in siens))
        inerte.paragraphe(texte.format(lignes=lignes, nom=destination.table), discret=True)
        return []
    nombre = len(destination.pile.colonnes)
    largeur = ngettext("{nombre} colonne", "{nombre} colonnes", nombre).format(nombre=nombre)
    lignes = elements.compter_lignes(sum(morceau.table.lignes for morceau in morceaux))
    if (fichiers := len({id(morceau.lecture) for morceau in morceaux})) > 1:
        lignes = _("{lignes} en {nombre} fichiers, dont {siennes} dans celui-ci").format(
            lignes=lignes,
            nombre=fichiers,
            siennes=formater_nombre(sum(morceau.table.lignes for morceau in siens)),
        )
    st.markdown(f"**{inerte.etiquette(destination.table)}** · {lignes} · {largeur}")
    if destination.parente:
        _demander_le_mode(destination, destination.parente.nom, reponses)
    if not apercu:
        return []
    if phrases := apercu.changement.evolutions.get(destination.table):
        inerte.paragraphe("\n".join(f"• {phrase}" for phrase in phrases))
    return _afficher_colonnes(destination, reponses, apercu)


def _demander_le_mode(destination: Destination, parente: str, reponses: Reponses) -> None:
    cle = f"{reponses.cle}_mode_{destination.pile.nom}"
    st.session_state[cle] = destination.mode
    titres = {mode: _(titre) for mode, titre in _MODES.items()}
    st.radio(
        inerte.etiquette(_("La source a déjà la table « {nom} ». Que faire ?").format(nom=parente)),
        titres,
        format_func=titres.__getitem__,
        key=cle,
        horizontal=True,
        on_change=reponses.noter_le_mode,
        args=(destination.pile.nom, cle),
    )


def _afficher_colonnes(destination: Destination, reponses: Reponses, apercu: Apercu) -> list[str]:
    pile, table = destination.pile, destination.table
    cle = f"{reponses.depose(pile.morceaux[0]).cle}_{pile.nom}"
    (prevue,) = (t for t in apercu.changement.tables if t.nom == table)
    # The table's spelling, which an earlier file may have set.
    noms = {cle_de_colonne(nom): nom for nom in prevue.types}
    imposees = [nom for nom in prevue.types if f"{table}.{nom}" in apercu.masques]
    libres = [nom for nom in prevue.types if nom not in imposees]
    retenus = [reponses.masques(morceau) for morceau in pile.morceaux]
    voulues = [nom for nom in libres if any(cle_de_colonne(nom) in masques for masques in retenus)]

    def retenir(choisies: Sequence[str]) -> None:
        for masques in retenus:
            masques.difference_update(map(cle_de_colonne, libres))
            masques.update(map(cle_de_colonne, choisies))

    lues = pile.morceaux[0].table.colonnes
    cachees = {cle_de_colonne(nom) for nom in (*imposees, *voulues)}
    elements.afficher_extrait(
        {colonne.nom: colonne.type for colonne in lues},
        apercu.extraits[pile.nom],
        [colonne.nom for colonne in lues if cle_de_colonne(colonne.nom) in cachees],
    )
    masques, colonne, type_ = st.columns([2, 1, 1])
    st.session_state[f"{cle}_masques"] = voulues
    masques.multiselect(
        _("Colonnes à masquer"),
        libres,
        placeholder=_("Aucune"),
        key=f"{cle}_masques",
        on_change=lambda: retenir(st.session_state[f"{cle}_masques"]),
    )
    types = {c.nom: c.type for c in pile.colonnes}
    a_typer = colonne.selectbox(_("Changer le type de"), types, key=f"{cle}_colonne")
    st.session_state[f"{cle}_type"] = types[a_typer]
    titres = {nom: elements.titre_du_type(nom) for nom in TYPES}
    type_.selectbox(
        _("Type"),
        TYPES,
        format_func=titres.__getitem__,
        key=f"{cle}_type",
        on_change=_retyper,
        args=(destination, reponses, a_typer, f"{cle}_type"),
    )
    if imposees:
        texte = _("Masquées dès l'import : {noms}.").format(noms=", ".join(imposees))
        inerte.paragraphe(texte, discret=True)
    proposees = (noms.get(cle_de_colonne(c.nom)) for c in pile.colonnes if c.a_examiner)
    restantes = [nom for nom in proposees if nom and nom in libres and nom not in voulues]
    elements.proposer_des_masques(restantes, cle, lambda: retenir([*voulues, *restantes]))
    return [f"{table}.{nom}" for nom in voulues]


def _retyper(destination: Destination, reponses: Reponses, colonne: str, cle: str) -> None:
    for morceau in destination.pile.morceaux:
        depose = reponses.depose(morceau)
        # Alone in its file, the table may yet be renamed.
        prefixe = f"{morceau.table.nom}." * (len(morceau.lecture.tables) > 1)
        imposes = {
            prefixe + nom: st.session_state[cle]
            for nom in morceau.noms
            if cle_de_colonne(nom) == cle_de_colonne(colonne)
        }
        depose.options = replace(depose.options, types={**depose.options.types, **imposes})


def afficher_les_consequences(
    apercu: Apercu | None, destinations: Sequence[Destination], reponses: Reponses
) -> None:
    choix = reponses.choix()
    # The masks are shown with each table.
    remarques = (
        [r for r in apercu.changement.remarques if r.option != "--masquer"] if apercu else []
    )
    if remarques:
        with st.container(border=True):
            st.markdown(f"**{_('Ce que cet import va faire')}**")
            inerte.paragraphe("\n".join(f"• {remarque}" for remarque in remarques))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if choix.separer or any(len(d.pile.morceaux) > 1 for d in destinations):
            st.session_state[cle := f"{reponses.cle}_separer"] = choix.separer
            titre = _("Une table par fichier et par feuille")
            st.toggle(titre, key=cle, on_change=reponses.noter, args=("separer", cle))
        if choix.doublons or any(remarque.option == "--doublons" for remarque in remarques):
            st.session_state[cle := f"{reponses.cle}_doublons"] = choix.doublons
            titres = {nom: _(titre) for nom, titre in _DOUBLONS.items()}
            st.selectbox(
                _("Lignes déjà présentes"),
                titres,
                None,
                titres.__getitem__,
                cle,
                on_change=reponses.noter,
                args=("doublons", cle),
                placeholder=_("Automatique"),
                width=240,
            )

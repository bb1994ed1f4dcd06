"""An answer's reading, as four controls. Each change is a new turn."""

from collections.abc import Callable, Mapping

import streamlit as st

from agent.atelier.retouches import Retouches
from agent.connaissance import Connaissance, connaitre
from agent.indicateurs import Demande, calendrier, formules
from agent.indicateurs.demande import Filtre, Periode
from agent.indicateurs.enonce import conditions_de, dire_le_seuil, dire_les_periodes, enoncer
from agent.indicateurs.libelles import Libelles, majuscule
from agent.question.tour import Tour, demande_a_suivre
from data.erreurs import ErreurVigie
from data.formats import formater_liste
from data.langue import _, langue_courante
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_analyse import actions
from pages.vues_analyse.actions import Situation

_TITRE_MAX = 44
_LIMITES = (1, 3, 5, 10, 20, 50)
_AXES_MAX, _MESURES_MAX, _VALEURS_MAX = 5, 8, 200


def afficher_les_commandes(situation: Situation, tour: Tour) -> None:
    demande = demande_a_suivre([tour])
    if tour.statut != "repondu" or not demande or demande.question_certifiee:
        return
    try:
        commandes = _Commandes(Retouches(connaitre(situation.contexte), demande), tour.trace)
        volets = commandes.volets()
    except ErreurVigie:
        return  # The catalogue has changed since, or the source is down: the answer still shows.
    with st.container(horizontal=True, gap="xsmall", key=f"commandes_{tour.trace}"):
        for icone, (titre, editer) in volets.items():
            cle = f"commande_{icone}_{tour.trace}"
            court = titre if len(titre) <= _TITRE_MAX else f"{titre[: _TITRE_MAX - 1]}…"
            volet = st.popover(
                inerte.etiquette(majuscule(court)),
                icon=f":material/{icone}:",
                key=cle,
                on_change="rerun",
            )
            if volet.open:
                with volet, st.container(width=380), erreurs_affichees():
                    _editer(commandes.connaissance, cle, editer)


def _editer(connaissance: Connaissance, volet: str, editer: Callable[[], Demande | None]) -> None:
    # Above the fields, where an open list cannot cover the button.
    tete = st.container(horizontal=True, vertical_alignment="center")
    voulue = editer()
    enonce = enoncer(connaissance, voulue) if voulue else ""
    with tete:
        inerte.paragraphe(enonce or _("Changez un réglage."), discret=True)
        st.button(
            _("Appliquer"),
            key=f"appliquer_{volet}",
            type="primary",
            disabled=not voulue,
            on_click=_appliquer,
            args=(volet, enonce, voulue),
        )


def _appliquer(volet: str, enonce: str, demande: Demande) -> None:
    st.session_state[volet] = False
    actions.calculer(enonce, demande)


class _Commandes:
    """Each editor returns the demand as its fields now stand, or None if there is no change."""

    def __init__(self, retouches: Retouches, trace: str) -> None:
        self.retouches, self.trace = retouches, trace
        self.connaissance, self.demande = retouches.connaissance, retouches.demande

    def volets(self) -> dict[str, tuple[str, Callable[[], Demande | None]]]:
        """By icon, what the reading is and what changes it."""
        demande, libelles = self.demande, Libelles(self.connaissance)
        connues = self.connaissance.catalogue.mesures
        mesures = [libelles.mesure(formules.lire(nom, connues)) for nom in demande.mesures]
        axes = formater_liste([self.retouches.axes()[nom] for nom in demande.axes])
        axes = _("par {axes}").format(axes=axes) if axes else _("Au total")
        if demande.limite:
            axes += f" ({demande.limite})"
        filtres = [
            *map(libelles.condition, conditions_de(demande)),
            *(dire_le_seuil(self.connaissance, seuil) for seuil in demande.seuils),
        ]
        volets = {
            "functions": (formater_liste(mesures) or _("Sans mesure"), self._mesures),
            "splitscreen": (axes, self._axes),
            "filter_alt": (", ".join(filtres) or _("Sans filtre"), self._filtres),
        }
        if self.retouches.date:
            periodes = dire_les_periodes(self.connaissance, demande) or _("Toutes les dates")
            volets["calendar_month"] = (" vs ".join([periodes, *demande.contre]), self._periode)
        return volets

    def _cle(self, champ: str) -> str:
        return f"champ_{champ}_{self.trace}"

    def _choisir(
        self, titre: str, champ: str, offerts: Mapping[str, str], choisis: list[str], plafond: int
    ) -> list[str]:
        return st.multiselect(
            inerte.etiquette(titre),
            [*offerts],
            [*dict.fromkeys(choisis)],
            format_func=offerts.__getitem__,
            max_selections=max(plafond, len(choisis)),
            placeholder=_("Choisir…"),
            select_all=False,
            key=self._cle(champ),
        )

    def _mesures(self) -> Demande | None:
        offertes, actuelles = self.retouches.mesures(), self.demande.mesures
        mesures = self._choisir(_("Mesures"), "mesures", offertes, actuelles, _MESURES_MAX)
        if mesures == actuelles:
            return None
        return self.retouches.avec(mesures=mesures) if mesures else None

    def _axes(self) -> Demande | None:
        demande = self.demande
        axes = self._choisir(_("Axes"), "axes", self.retouches.axes(), demande.axes, _AXES_MAX)
        limites = sorted({0, *_LIMITES, demande.limite or 0})
        limite = st.selectbox(
            _("Lignes gardées"),
            limites,
            limites.index(demande.limite or 0),
            format_func=lambda nombre: str(nombre or _("Toutes")),
            disabled=not axes,
            key=self._cle("limite"),
        )
        inchangee = (axes, limite or None) == (demande.axes, demande.limite)
        if inchangee or not (axes or demande.mesures):
            return None
        return self.retouches.avec(axes=axes, limite=limite or None)

    def _filtres(self) -> Demande | None:
        demande, libelles = self.demande, Libelles(self.connaissance)
        filtres = [
            self._filtre(str(rang), filtre.axe, filtre.valeurs, filtre.exclure)
            for rang, filtre in enumerate(demande.filtres)
        ]

        def garde(texte: str, champ: str) -> bool:
            return st.checkbox(inerte.etiquette(majuscule(texte)), True, key=self._cle(champ))

        changements = {
            "conditions": [
                condition
                for rang, condition in enumerate(demande.conditions)
                if garde(libelles.condition(formules.lire(condition)), f"condition{rang}")
            ],
            "seuils": [
                seuil
                for rang, seuil in enumerate(demande.seuils)
                if garde(dire_le_seuil(self.connaissance, seuil), f"seuil{rang}")
            ],
        }
        offerts = self.retouches.filtrables()
        if axe := st.selectbox(
            _("Ajouter un filtre"),
            [*offerts],
            None,
            format_func=offerts.__getitem__,
            placeholder=_("Choisir…"),
            key=self._cle("filtre"),
        ):
            filtres.append(self._filtre(f"_{axe}", axe, [], False))
        voulue = demande.avec(filtres=[*filter(None, filtres)], **changements)
        return None if voulue == demande else self.retouches.avec(**dict(voulue))

    def _filtre(self, champ: str, axe: str, valeurs: list[str], exclure: bool) -> Filtre | None:
        titre = majuscule(Libelles(self.connaissance).terme(axe))
        offertes = self.retouches.valeurs(axe, valeurs)
        valeurs = self._choisir(titre, f"valeurs{champ}", offertes, valeurs, _VALEURS_MAX)
        exclure = st.toggle(_("Exclure ces valeurs"), exclure, key=self._cle(f"exclure{champ}"))
        return Filtre(axe=axe, valeurs=valeurs, exclure=exclure) if valeurs else None

    def _periode(self) -> Demande | None:
        retouches, demande, date = self.retouches, self.demande, self.retouches.date
        if len(dates := {date: Libelles(self.connaissance).terme(date)} | retouches.dates()) > 1:
            date = st.selectbox(
                _("Date"), [*dates], format_func=dates.__getitem__, key=self._cle("date")
            )
        actuelle = max(demande.periodes, key=lambda p: str(p.debut or ""), default=None)
        actuelle = actuelle and actuelle.model_copy(update={"axe": ""})
        connues = {actuelle: calendrier.nommer_periode(actuelle)} if actuelle else {}
        offertes = {texte: p for p, texte in (connues | retouches.periodes(date)).items()}
        toutes, libres = _("Toutes les dates"), _("Choisir les dates…")
        choix = st.selectbox(
            _("Période"),
            [toutes, *offertes, libres],
            int(bool(actuelle)),
            key=self._cle(f"periode_{date}"),
        )
        periode = offertes.get(choix)
        if choix == libres and not (periode := self._dates(retouches.couverture(date))):
            return None
        references, prises = retouches.references(periode), retouches.references_prises()
        choisies = [
            nom
            for nom, titre in references.items()
            if st.checkbox(inerte.etiquette(titre), nom in prises, key=self._cle(f"vs_{nom}"))
        ]
        if (date, periode, {*choisies}) == (retouches.date, actuelle, prises & {*references}):
            return None
        return retouches.sur(date, periode, choisies)

    def _dates(self, couverture: Periode | None) -> Periode | None:
        premier, dernier = (couverture.debut, couverture.fin) if couverture else (None, None)
        with st.container(horizontal=True):
            debut, fin = (
                st.date_input(
                    titre,
                    jour,
                    premier,
                    dernier,
                    format="DD/MM/YYYY" if langue_courante() == "fr" else "YYYY-MM-DD",
                    key=self._cle(f"{titre}_{couverture}"),
                )
                for titre, jour in ((_("Du"), premier), (_("Au"), dernier))
            )
        return Periode(debut=debut, fin=fin) if debut or fin else None

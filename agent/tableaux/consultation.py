"""A board run for one reader and one month: their policy, their name in the log, one story."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from statistics import median_low
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from agent.connaissance import Connaissance, connaitre
from agent.ecarts.lecture import AExpliquer
from agent.ecarts.reponse import expliquer_l_ecart
from agent.indicateurs import Demande, calculer, calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import perimetres_differents
from agent.indicateurs.demande import Filtre
from agent.indicateurs.enonce import conditions_de, dire_la_portee, mesures_de
from agent.lecteur.verdicts import Comprise
from agent.modeles import local
from agent.modeles.choix import LOCAL
from agent.modeles.sans_lecture import executer_le_sql
from agent.question.bilan import dresser_le_tour
from agent.question.issue import Issue, echec
from agent.question.question import Parcours, Question
from agent.question.tour import Tour
from agent.tableaux import depot, regles
from agent.tableaux.mois import caler, ecrire_mois, nommer_mois, periodes_de
from agent.tableaux.titre import titrer
from agent.tableaux.tuile import Tableau, Tuile
from audit import porte
from audit.consultation.reference import reference
from audit.contexte import Contexte
from audit.journal import journal, temoin
from audit.journal.evenements import TableauUtilise
from audit.journal.gomme import MARQUE
from audit.journal.stockage import StockageIndisponible
from data.environnement import aujourdhui
from data.erreurs import ErreurVigie
from data.formats import formater_date
from data.fuseau import fuseau_demande, fuseau_effectif
from data.langue import _, en_langue, langue_courante
from data.sources import source
from garde_fous.acces.utilisateur import Utilisateur

_MOIS_OFFERTS = 120
_FERMEE = "tuile_fermee"


@dataclass(frozen=True)
class TuileLue:
    """All that may be shown of a tile. Draw its words from here, never from `tuile`."""

    tuile: Tuile
    titre: str = ""
    question: str = ""
    # The dates that it really covers, then its filters.
    portee: str = ""
    # The same without the periods that it is compared with, for a figure whose gaps name them.
    portee_du_chiffre: str = ""
    # It does not follow the month.
    fixe: bool = False
    # With a result that has rows; otherwise `message` says why there is none.
    tour: Tour | None = None
    message: str = ""
    code: str = ""
    # The analyst's comment, or the parts of a change in words.
    texte: str = ""
    # What its figures take for granted.
    notes: list[str] = field(default_factory=list)

    @property
    def fermee(self) -> bool:
        return self.code == _FERMEE

    @property
    def en_panne(self) -> bool:
        return bool(self.code) and not self.fermee


class Consultation:
    """It remembers its results, so that moving a tile reads nothing again."""

    def __init__(self, contexte: Contexte, tableau: Tableau, mois: date | None = None) -> None:
        self.contexte = replace(contexte, source=tableau.source, modele=LOCAL, listes=[])
        porte.exiger(self.contexte, "analyser")
        self.tableau = tableau
        self._fuseau = source(tableau.source, contexte.utilisateur.role).politique.fuseau
        self.instant = datetime.now(UTC).astimezone(ZoneInfo(fuseau_effectif(self._fuseau)))
        self._calculs: dict[str, Future[TuileLue]] = {}
        self._sur_le_disque: set[Future[TuileLue]] = set()
        # One at a time: in the story, each tile stays beside its own queries.
        self._file = ThreadPoolExecutor(1, "vigie-tableau")
        with self._a_l_heure_de_la_source():
            self.connaissance = connaitre(self.contexte)
            self.jour, self.langue = aujourdhui(), langue_courante()
            self.mois = mois or self._dernier_mois()
        self._inscrire("consulte", tableau.titre)
        depot.noter_l_usage(tableau)

    @property
    def reference(self) -> str:
        return reference(self.contexte.trace)

    @property
    def en_cours(self) -> bool:
        return self.jour.replace(day=1) == self.mois

    def suit(self, utilisateur: Utilisateur, tableau: Tableau, mois: date | None) -> bool:
        """Takes the board's edits, unless the reader, the data, the rules or the day changed."""
        if (utilisateur, tableau.id) != (self.contexte.utilisateur, self.tableau.id):
            return False
        self.tableau = tableau
        with self._a_l_heure_de_la_source():
            return (
                connaitre(self.contexte) is self.connaissance
                and (self.jour, self.langue) == (aujourdhui(), langue_courante())
                and self.mois == (mois or self._dernier_mois())
            )

    @contextmanager
    def _a_l_heure_de_la_source(self) -> Iterator[None]:
        jeton = fuseau_demande.set(lambda: self._fuseau)
        try:
            yield
        finally:
            fuseau_demande.reset(jeton)

    def _dates(self) -> list[str]:
        axes = self.connaissance.catalogue.axes
        noms = [t.axe_de_date for t in self.tableau.tuiles if t.regle and t.axe_de_date in axes]
        self.connaissance.etudier(self.contexte, (axes[nom].table for nom in noms))
        return noms

    def _dernier_mois(self) -> date:
        """That of most tiles: a budget may run ahead of the others, and one table lag behind."""
        return median_low(regles.dernier_mois(self.connaissance, n) for n in self._dates() or [""])

    def mois_offerts(self) -> list[date]:
        """Those that have data, the latest first."""
        axes = [self.connaissance.catalogue.axes[nom] for nom in {*self._dates()}]
        jours = [jour for axe in axes for jour in self.connaissance.couverture(axe) or ()]
        fin = max(self.mois, min(max(jours, default=self.jour), self.jour))
        debut = max(min([self.mois, *jours]), calendrier.decaler(fin, "mois", -_MOIS_OFFERTS))
        offerts = (premier for premier, _dernier in calendrier.unites_entre(debut, fin, "mois"))
        return sorted({self.mois, *offerts}, reverse=True)

    def _inscrire(self, action: str, texte: str, code: str = "") -> None:
        champs = {"objet": self.tableau.id, "mois": ecrire_mois(self.mois), "code": code}
        fait = TableauUtilise.model_validate({"action": action, "texte": texte, **champs})
        journal.inscrire(self.contexte, fait)

    def anticiper(self) -> None:
        """Starts every tile, so that the source works on the next while one is being drawn."""
        for tuile in self.tableau.tuiles:
            if tuile.genre != "commentaire":
                self._lancer(tuile)

    def abandonner(self) -> None:
        """For a reader who has moved on: the tiles that still wait are not run."""
        self._file.shutdown(wait=False, cancel_futures=True)

    def lire(self, tuile: Tuile) -> TuileLue:
        """Raises only if the log cannot be written: a tile that fails says so in its place."""
        if tuile.genre == "commentaire":
            return TuileLue(tuile, tuile.titre, texte=tuile.texte(self.mois))
        lue = (calcul := self._lancer(tuile)).result()
        if calcul not in self._sur_le_disque:
            # One flush serves every tile that is ready, while the source works on the next.
            prets = {autre for autre in self._calculs.values() if autre.done()}
            temoin.avancer()
            self._sur_le_disque |= prets
        titre = lue.titre if lue.fermee else tuile.titre or lue.titre or lue.question
        return replace(lue, tuile=tuile, titre=titre)

    def _lancer(self, tuile: Tuile) -> Future[TuileLue]:
        cle = tuile.model_dump_json(exclude={"titre", "largeur", "affichage", "forme"})
        calcul = self._calculs.get(cle)
        if not calcul or (calcul.done() and calcul.exception()):
            calcul = self._calculs[cle] = self._file.submit(self._calculer_et_inscrire, tuile)
        return calcul

    def _calculer_et_inscrire(self, tuile: Tuile) -> TuileLue:
        with en_langue(self.langue), self._a_l_heure_de_la_source():
            lue = self._calculer(tuile)
            definition = lue.tour.explication if lue.tour else lue.message
            nom = tuile.titre or lue.titre or tuile.question
            dits = (nom, lue.portee, tuile.question, definition)
            self._inscrire("tuile", "\n".join(dict.fromkeys(filter(None, dits))), lue.code)
        return lue

    def _calculer(self, tuile: Tuile) -> TuileLue:
        lue = TuileLue(tuile, question=tuile.question, fixe=tuile.regle is None)
        question = Question(
            tuile.question,
            self.contexte,
            "",
            self.langue,
            Parcours(),
            fuseau=self._fuseau,
            connue=self.connaissance,
            aujourdhui=self.jour,
        )
        politique = self.connaissance.source.politique
        etrangere = tuile.auteur != self.contexte.utilisateur.id
        etrangere &= tuile.politique not in ("", politique.version)
        filtree = etrangere and bool(politique.filtres_lignes)
        try:
            demande = self._demande(tuile)
            if demande and filtree and not self._valeurs_lisibles(demande):
                return _fermee(tuile)
            lue = _nommer(lue, self.connaissance, demande)
            issue = _repondre(question, tuile, demande)
            lue = _remplir(lue, dresser_le_tour(question, issue))
            if lue.tour and (calcul := issue.montres[-1].calcul) and calcul.plan:
                # A comparison's periods may have been cut to the days that both sides have.
                lue = _nommer(lue, self.connaissance, calcul.plan.demande)
                if not calcul.reserves:
                    lue = replace(
                        lue, notes=[*self._retard(tuile, calcul.plan.demande), *lue.notes]
                    )
        except StockageIndisponible:
            raise
        except ErreurVigie as cause:
            lue = replace(lue, message=str(cause), code=cause.code)
            issue = echec(cause)
        except Exception:
            logging.getLogger(__name__).exception("Tile %s failed", tuile.id)
            return _en_panne(tuile)
        if etrangere and issue.statut == "erreur":
            return _en_panne(tuile)
        return _pour_un_autre(lue, filtree=filtree) if etrangere else lue

    def _retard(self, tuile: Tuile, demande: Demande) -> list[str]:
        """A year to November that lacks November's export must not pass for whole."""
        axe = self.connaissance.catalogue.axes.get(tuile.axe_de_date)
        couverture = self.connaissance.couverture(axe) if axe and tuile.regle else None
        fins = [periode.fin for periode in periodes_de(demande)[:1] if periode.fin]
        if not (axe and couverture and fins):
            return []
        unite = "trimestre" if axe.precision == "trimestre" else "mois"
        atteinte = couverture[1] >= calendrier.bornes(fins[0], unite)[0] and fins[0] < self.jour
        if atteinte or couverture[1] >= fins[0]:
            return []
        return [_("Dernière date des données : {jour}.").format(jour=formater_date(couverture[1]))]

    def _demande(self, tuile: Tuile) -> Demande | None:
        """None for SQL. Run with an erased value, a filter would silently change its figure."""
        demande = None
        with suppress(ValidationError):
            demande = Demande.model_validate(tuile.demande)
        if not (demande or tuile.requete) or MARQUE in f"{tuile.demande} {tuile.requete}":
            raise ErreurVigie(
                "tuile_illisible",
                _("La question de cette tuile est illisible, ou en partie effacée."),
                _("Retirez-la, puis épinglez à nouveau la réponse."),
            )
        if not (demande and tuile.regle):
            return demande
        if not (calee := caler(demande, tuile.regle, self.mois)):
            message = _("La période de cette tuile commence après {mois}.")
            raise ErreurVigie("hors_periode", message.format(mois=nommer_mois(self.mois)))
        return calee

    def _valeurs_lisibles(self, demande: Demande) -> bool:
        """Whether the reader's own rows hold each value that its filters name."""
        formules = (*conditions_de(demande), *mesures_de(self.connaissance, demande))
        for noeud in (noeud for formule in formules for noeud in formule.parcourir()):
            if isinstance(noeud, x.Parmi):
                axe = self.connaissance.catalogue.axes.get(noeud.axe)
                connues = {*axe.valeurs, *self.connaissance.vu(axe).valeurs} if axe else set()
                if axe and not axe.temporel and (autres := sorted({*noeud.valeurs} - connues)):
                    filtre = Filtre(axe=noeud.axe, valeurs=autres)
                    liste = Demande(axes=[noeud.axe], filtres=[filtre])
                    vues = calculer(self.contexte, self.connaissance, liste, origine="echantillon")
                    if len(vues.execution.resultat["lignes"]) < len(autres):
                        return False
        return True


def _fermee(tuile: Tuile) -> TuileLue:
    message = _("Cette tuile porte sur des données qui ne vous sont pas ouvertes.")
    return TuileLue(tuile, _("Tuile réservée"), message=message, code=_FERMEE)


def _en_panne(tuile: Tuile) -> TuileLue:
    message = _("Cette tuile n'a pas pu être calculée. Actualisez le tableau pour réessayer.")
    return TuileLue(tuile, message=message, code="erreur_interne")


def _pour_un_autre(lue: TuileLue, *, filtree: bool) -> TuileLue:
    """Under another policy, its words or its refusal may name a closed column or value."""
    if lue.code and lue.message != str(perimetres_differents()):  # That one names nothing.
        return _fermee(lue.tuile)
    if not (filtree and lue.tuile.genre == "sql"):
        return replace(lue, question="")
    # Unlike those of a typed query, the values in SQL cannot all be looked up.
    tour = lue.tour
    if not (tour and tour.resultat and any(map(any, tour.resultat["lignes"]))) or any(
        alerte.code == "valeur_absente" for alerte in tour.executions[-1].avertissements
    ):
        return _fermee(lue.tuile)
    return replace(lue, question="", tour=tour.model_copy(update={"requetes_montrees": []}))


def _nommer(lue: TuileLue, connaissance: Connaissance, demande: Demande | None) -> TuileLue:
    if not demande or demande.question_certifiee:
        return replace(lue, portee=_("dates fixées par sa requête"))
    # Named once, before its periods are cut.
    titre = lue.titre or titrer(connaissance, lue.tuile, demande)
    filtres = dire_la_portee(connaissance, demande.avec(periodes=[], contre=[]))
    entiere, courte = (
        ", ".join([regles.dire_les_dates(connaissance, demande, references=avec), *filtres])
        for avec in (True, False)
    )
    return replace(lue, titre=titre, portee=entiere, portee_du_chiffre=courte)


def _repondre(question: Question, tuile: Tuile, demande: Demande | None) -> Issue:
    """By the same steps as a question, so that a tile says what the Analysis page would."""
    if not demande:
        return executer_le_sql(question, tuile.requete, "tableau")
    if tuile.genre == "ecart":
        demande = demande.avec(axes=[]) if tuile.axe_libre else demande
        return expliquer_l_ecart(question, AExpliquer(Comprise(demande, mots=tuile.mots)))
    return local.calculer(question, Comprise(demande, mots=tuile.mots))


def _remplir(lue: TuileLue, tour: Tour) -> TuileLue:
    if tour.statut != "repondu":
        return replace(lue, message=tour.reponse, code=tour.code)
    if not tour.montre_un_resultat:
        return replace(lue, message=_("Aucune ligne ne correspond."))
    # Vigie's sentences end with the assumptions, after those that hold cells.
    chiffrees = {tour.reponse.count("\n", 0, origine.debut) for origine in tour.provenances}
    compilee = tour.demande and not tour.demande.get("question_certifiee")
    phrases = tour.reponse.split("\n") if compilee else []
    notes = phrases[max(chiffrees, default=0) + 1 :]
    if tour.resultat and tour.resultat["tronque"]:
        notes.append(_("Résultat tronqué") + ".")
    texte = "\n".join(phrases[rang] for rang in sorted(chiffrees) if lue.tuile.genre == "ecart")
    # A total that the sentence cites is in the table already.
    tour = tour if lue.tuile.genre == "ecart" else tour.model_copy(update={"annexes": []})
    return replace(lue, tour=tour, texte=texte, notes=[*notes, *tour.avertissements])

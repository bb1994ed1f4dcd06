"""Reads a question: it is answered when one reading clearly wins, and asked back otherwise."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from agent.connaissance import Connaissance
from agent.indicateurs import Demande
from agent.indicateurs.budgets import INCOMPARABLE
from agent.indicateurs.enonce import enoncer
from agent.indicateurs.plan import planifier
from agent.lecons import DATE
from agent.lecteur import obstacles
from agent.lecteur.analyse import Analyse, analyser
from agent.lecteur.certifiees import reconnaitre_certifiee
from agent.lecteur.decision import Poids, poids_ajustes
from agent.lecteur.essais import Essais, risque_au_pire, signaux
from agent.lecteur.grammaire import liste
from agent.lecteur.propositions import Proposition
from agent.lecteur.verdicts import Abstention, Comprise, Lecture, Precision
from audit.contexte import Contexte
from data.catalogue.mots import decouper
from data.erreurs import Refus
from data.formats import formater_liste
from data.langue import _

CHOIX_MAX = 4
# After a question, the reading that the analyst chose for it.
FLECHE = " → "
_MOTS_MAX = 80
_LACUNES_MAX = 2
# Past these doubts, a reading is not even worth offering.
_DOUTE_MAX = 2.4
_RETARD_D_UN_CHOIX = 0.6
# A word this far from its column is worth remembering once confirmed.
_LOINTAIN = 0.2
# With one of these, words that name nothing are still shaped like a question.
_FORMES = ("periode", "compte", "somme", "moyenne", "par", "argent")


@dataclass(frozen=True)
class Lecteur:
    """For one analyst on one source. `appris` are the words that they have explained."""

    contexte: Contexte
    connaissance: Connaissance
    appris: Mapping[str, str] = field(default_factory=dict)
    poids: Poids = field(default_factory=poids_ajustes)

    def lire(
        self, question: str, precedente: Demande | None = None, *, supposee: bool = False
    ) -> Lecture:
        """With `supposee`, the question before was asked back: what builds on it is too."""
        question, _fleche, choisie = unicodedata.normalize("NFC", question).partition(FLECHE)
        if refus := self.connaissance.sujet_interdit(question):
            return refus
        if certifiee := reconnaitre_certifiee(self.contexte, self.connaissance, question):
            return Comprise(certifiee)
        if not isinstance(analyse := self.examiner(question, precedente), Analyse):
            return analyse
        if texte := obstacles.chiffres_en_texte(self.contexte, analyse):
            return texte
        propositions = analyse.propositions.valides
        for proposition in propositions if choisie else ():
            if enoncer(self.connaissance, proposition.demande) == choisie.strip():
                return _comprise(analyse, proposition)
        if choisie:
            # The arrow was the analyst's own, and what follows it counts.
            return self.lire(f"{question} à {choisie}", precedente)
        if (refus := analyse.propositions.obstacle) and refus.code == INCOMPARABLE:
            return _abstention(analyse)  # Any other reading would drop the budget.
        suite = bool(precedente and any(proposition.suite for proposition in propositions[:1]))
        if analyse.est_complete and not (suite and supposee) and self._est_sure(propositions):
            return _comprise(analyse, propositions[0])
        return replace(self._demander(analyse, precedente) or _abstention(analyse), suite=suite)

    def examiner(self, question: str, precedente: Demande | None) -> Analyse | Abstention | Refus:
        """Its readings, or why it has none. It reads no figure."""
        jetons = decouper(question)
        refus = self.connaissance.sujet_interdit(question)
        if refus := refus or obstacles.ecriture(jetons, suite=bool(precedente)):
            return refus
        if not 0 < len(jetons) <= _MOTS_MAX:
            return Abstention(_("Je n'ai pas compris cette question."), "incompris")
        analyse = self.analyser(question, precedente)
        return obstacles.masque(analyse) or obstacles.hors_donnees(analyse) or analyse

    def supposer(self, questions: Sequence[str], precedente: Demande | None) -> Demande | None:
        """The likeliest reading of the last of these, each of which was asked back."""
        for question in questions:
            analyse = self.examiner(question, precedente)
            lues = analyse.propositions.valides if isinstance(analyse, Analyse) else []
            precedente = lues[0].demande if lues else None
        return precedente

    def _est_sure(self, propositions: Sequence[Proposition]) -> bool:
        """Readings are only tried on the data when that can change the decision."""
        poids, doutes = self.poids, propositions[0].traits
        if poids.risque_de(doutes) >= poids.seuil:
            return False
        essayes = signaux(propositions, poids, Essais(self.contexte, self.connaissance))
        return poids.risque_de(doutes | essayes) < poids.seuil

    def analyser(self, question: str, precedente: Demande | None) -> Analyse:
        return analyser(
            self.contexte, self.connaissance, question, precedente, self.appris, self.poids
        )

    def lire_surement(self, question: str, precedente: Demande | None = None) -> Demande | None:
        """Its demand, if no rival could keep it from being answered. It reads no data."""
        analyse = self.examiner(question, precedente)
        if not (isinstance(analyse, Analyse) and analyse.est_complete):
            return None
        propositions = analyse.propositions.valides
        sure = risque_au_pire(propositions, self.poids) < self.poids.seuil
        return propositions[0].demande if sure else None

    def _demander(self, analyse: Analyse, precedente: Demande | None) -> Precision | None:
        if not (offertes := choix_possibles(analyse, self.poids)):
            return None
        choix, lecons, dates = [], {}, _dates_en_balance(analyse, offertes)
        for enonce, proposition in offertes.items():
            tel_quel = self.lire_surement(enonce, precedente) == proposition.demande
            choix.append(enonce if tel_quel else f"{analyse.texte.strip()}{FLECHE}{enonce}")
            if lecon := _lecon(analyse, proposition, [*offertes.values()]) or dates.get(enonce):
                lecons[choix[-1]] = lecon
        mots = analyse.inconnus or [*dict.fromkeys(mot for mot, _nom in lecons.values())]
        if analyse.inconnus and not lecons:
            texte = _("Je n'ai pas compris {mots}. Sans en tenir compte, voulez-vous dire ceci ?")
        elif mots == [DATE]:
            texte = _("Ces données ont plusieurs dates. Laquelle faut-il retenir ?")
        elif mots:
            texte = _("Par {mots}, que voulez-vous dire ?")
        else:
            texte = _("Je ne suis pas sûr de votre question. Que voulez-vous savoir ?")
        texte = texte.format(mots=_citer(mots))
        return Precision(texte, tuple(choix), tuple(analyse.inconnus), lecons)


def choix_possibles(analyse: Analyse, poids: Poids) -> dict[str, Proposition]:
    """By their wording."""
    propositions = analyse.propositions.valides
    nommes = any(lien.table for lien in analyse.couverture if not lien.doutes.get("devine"))
    forme = any(lien.est(*_FORMES) for lien in analyse.couverture)
    trouee = len(analyse.lacunes) > _LACUNES_MAX or _valeur_inconnue(analyse)
    if trouee or not propositions or not (nommes or forme or analyse.est_complete):
        return {}
    plafond = min(_DOUTE_MAX, sum(propositions[0].doutes.values()) + _RETARD_D_UN_CHOIX)
    offertes: dict[str, Proposition] = {}
    for proposition in (p for p in propositions if sum(p.doutes.values()) <= plafond):
        if len(offertes) < CHOIX_MAX:
            offertes.setdefault(enoncer(analyse.connaissance, proposition.demande), proposition)
    return offertes


def _lecon(
    analyse: Analyse, choisie: Proposition, offertes: Sequence[Proposition]
) -> tuple[str, str] | None:
    """The word that sets this choice apart from the others, and what the choice makes of it."""
    noms = [lien for p in offertes for lien in p.couverture if lien.est("mesure", "axe")]
    for lien in sorted(choisie.couverture, key=lambda lien: -lien.cout):
        autres = {a.nom for a in noms if (a.debut, a.fin) == (lien.debut, lien.fin)}
        douteux = lien.doutes.get("devine") or len(autres) > 1 or lien.synonyme > _LOINTAIN
        if lien.est("mesure", "axe") and lien.nom and douteux:
            return analyse.ecrit(lien), lien.nom
    return None


def _dates_en_balance(
    analyse: Analyse, offertes: Mapping[str, Proposition]
) -> dict[str, tuple[str, str]]:
    """By choice, the date that it goes by, if the question names none and they differ."""
    catalogue, dates = analyse.connaissance.catalogue, {}
    for enonce, proposition in offertes.items():
        if any(lien.est("date") for lien in proposition.couverture):
            continue
        for feuille in planifier(analyse.connaissance, proposition.demande).feuilles[:1]:
            propre = catalogue.axes.get(feuille.mesure.date)
            if propre and feuille.date in (feuille.mesure.date, *propre.rivales):
                dates[enonce] = (DATE, feuille.date)
    return dates if len({*dates.values()}) > 1 else {}


def _citer(mots: Sequence[str]) -> str:
    return formater_liste([_("« {mot} »").format(mot=mot[:60]) for mot in mots[:8]])


def _valeur_inconnue(analyse: Analyse) -> str:
    """A capitalised word where a value would stand is a value that the data does not hold."""
    for lacune in analyse.lacunes:
        ecrit = analyse.ecrit(lacune)
        avant = analyse.jetons[lacune.debut - 1].mot if lacune.debut else ""
        if ecrit.istitle() and avant in liste("avant_une_valeur"):
            return ecrit
    return ""


def _abstention(analyse: Analyse) -> Abstention:
    if valeur := _valeur_inconnue(analyse):
        texte = _("Je ne trouve pas « {valeur} » parmi les valeurs que vous pouvez consulter.")
        return Abstention(texte.format(valeur=valeur), "valeur_inconnue", (valeur,))
    if mots := analyse.inconnus:
        texte = _("Je n'ai pas compris {mots}.").format(mots=_citer(mots))
        return Abstention(texte, "incompris", tuple(mots))
    if obstacle := analyse.propositions.obstacle:
        return Abstention(str(obstacle), obstacle.code)
    return Abstention(_("Je n'ai pas compris cette question."), "incompris")


def _comprise(analyse: Analyse, proposition: Proposition) -> Comprise:
    remarques = [
        _("« {mot} » est lu « {correction} ».").format(mot=mot, correction=correction)
        for mot, correction in analyse.corrections.items()
    ]
    liens = proposition.couverture
    for lien in (lien for lien in liens if lien.est("aparte", "inconnu", "action")):
        remarques.append(_("« {mot} » ne change pas le calcul.").format(mot=analyse.ecrit(lien)))
    mots = {lien.nom: analyse.ecrit(lien) for lien in liens[::-1] if lien.est("mesure")}
    return Comprise(proposition.demande, tuple(remarques), proposition.suite, mots, liens)

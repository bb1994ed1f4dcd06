"""`vs budget`: where a question sets a figure against its budget, wherever that is kept."""

import re
from collections.abc import Iterator, Sequence

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import au_budget, au_reel, budgets_de, jumeau, tables_a_part
from agent.indicateurs.demande import ECART, PART, VARIATION, Demande, Seuil
from agent.indicateurs.enonce import mesures_de
from agent.lecteur import faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.grammaire import est_petit
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.budgets import PREVISIONS, Budget
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import LIAISONS, Jeton, cle_de

_COTES = {">": 1, "<": -1}
_MANIERES = {
    "miss|missed|missing|behind|short of|lower than|en retard sur|manque": -1,
    "beat|beating|ahead of|higher than|en avance sur": 1,
}
_SUR = 0.1
_ARTICLES = "le|l|du|au|the|our|son|leur"
_ATTEINTE = re.compile(
    r"\b(?:taux (?:de realisation|d atteinte|d execution|de consommation)"
    r"(?: (?:du|de l|des) (?:budget|objectifs?))?|(?:budget|target) attainment)\b"
)


def relier_aux_budgets(
    connaissance: Connaissance, jetons: Sequence[Jeton], liens: list[Lien]
) -> list[Lien]:
    """A budget that is compared with is one link, and no column, value or table of its own."""
    return _Mots(connaissance, jetons, liens).relier() if budgets_de(connaissance) else liens


class _Mots:
    def __init__(
        self, connaissance: Connaissance, jetons: Sequence[Jeton], liens: list[Lien]
    ) -> None:
        self.connaissance, self.jetons, self.liens = connaissance, jetons, liens
        self.budgets, self.mesures = budgets_de(connaissance), connaissance.catalogue.mesures
        self.tables = tables_a_part(connaissance)
        self.a_part = [b for b in self.budgets if self.mesures[b.mesure].table in self.tables]
        self.en_colonnes = not (self.a_part or any(budget.scenario for budget in self.budgets))
        self.surs = [lien for lien in liens if lien.cout < _SUR]
        sens = [concepts_de(jeton.mot) for jeton in jetons]
        connus = concepts_de(" ; ".join(b.nom for b in self.budgets)) | {"budget", "objectif"}
        self.prevus = [rang for rang, s in enumerate(sens) if s & PREVISIONS & connus]
        self.reels = [rang for rang, s in enumerate(sens) if "realise" in s]

    def relier(self) -> list[Lien]:
        nouveaux = [*self._taux_d_atteinte()]
        for rang in self.prevus:
            if not any(lien.couvre(rang) for lien in nouveaux):
                debut, fin, nom = self._nom(rang)
                lien = self._reference(debut, fin, nom) or self._chiffre(debut, fin, nom)
                nouveaux += filter(None, [lien])
        compare = any(lien.est("reference") for lien in nouveaux)
        nouveaux += [*self._realises(compare=compare), *self._ecarts(nouveaux if compare else [])]
        return nouveaux + [
            lien
            for lien in self.liens
            if not any(map(lien.chevauche, nouveaux)) and not self._double_le_realise(lien)
        ]

    def _taux_d_atteinte(self) -> Iterator[Lien]:
        principal = _principal(self.connaissance, self.budgets)
        siens = [budget for budget in self.budgets if budget.realise == principal]
        mots = " ".join(jeton.mot for jeton in self.jetons)
        if len(siens) == 1 and not self.en_colonnes and (dit := _ATTEINTE.search(mots)):
            cotes = (cote(x.Nom(principal), siens) for cote in (au_reel, au_budget))
            taux = x.Operation("pourcent", *cotes)
            cible = Cible("mesure", "", self.mesures[principal].table, taux)
            debut = mots.count(" ", 0, dit.start())
            yield Lien(debut, debut + dit[0].count(" ") + 1, cible)

    def _ecarts(self, references: list[Lien]) -> Iterator[Lien]:
        """Alone, `écart` is a formula of two columns. Beside its budget it only announces it."""
        for lien in (lien for lien in self.surs if references and lien.est("ecart")):
            if not any(map(lien.chevauche, references)):
                yield Lien(lien.debut, lien.fin, Cible("ecart"))

    def _nom(self, rang: int) -> tuple[int, int, str]:
        """`Budget révisé` is named whole; so is the column `Budget CA`, by its budget's name."""
        precisions = {mot for budget in self.budgets for mot in cle_de(budget.nom)}

        def precise(autre: int) -> bool:
            accole = 0 <= autre < len(self.jetons) and not self.jetons[max(autre, rang)].pause
            return accole and {*cle_de(self.jetons[autre].mot)} <= precisions

        debut, fin = rang, rang + 1
        while precise(fin):
            fin += 1
        while precise(debut - 1):
            debut -= 1
        return debut, fin, " ".join(jeton.brut for jeton in self.jetons[debut:fin])

    def _voisins(self, bord: int, pas: int, *, liaisons: bool = False) -> list[Lien]:
        """The links that come next in that direction, past small words or only past `de`."""
        while 0 <= (rang := bord - (pas < 0)) < len(self.jetons):
            mot = self.jetons[rang].mot
            trouves = [a for a in self.surs if (a.debut if pas > 0 else a.fin) == bord]
            saute = mot in LIAISONS if liaisons else est_petit(mot)
            if (pleins := [a for a in trouves if not a.est("petit")]) or not saute:
                return pleins
            bord += pas
        return []

    def _reference(self, debut: int, fin: int, nom: str) -> Lien | None:
        colonnes = {budget.mesure for budget in self.budgets if budget.mesure != budget.realise}
        for lien in self.surs:
            seul = not {"et", "and"} & {j.mot for j in self.jetons[lien.debut : lien.fin]}
            if seul and lien.couvre(debut) and lien.nom in colonnes:
                debut, fin = min(debut, lien.debut), max(fin, lien.fin)
        avant, apres = self._voisins(debut, -1), self._voisins(fin, 1)
        tables = {self.mesures[budget.realise].table for budget in self.budgets}
        cible = Cible("reference", nom, tables.pop() if len(tables) == 1 else "")
        # Between two columns, `au-dessus du budget` may as well be a test on each row.
        teste = self.en_colonnes and any(lien.est("axe", "nombre") for lien in self.surs)
        if (cote := next((lien for lien in avant if lien.est(*_COTES)), None)) and not teste:
            return Lien(cote.debut, fin, cible, nombre=_COTES[cote.sens])
        precedents = " ".join(jeton.mot for jeton in self.jetons[:debut])
        for motif, signe in _MANIERES.items():
            if dite := re.search(rf"\b(?:{motif})(?: (?:{_ARTICLES}))?$", precedents):
                return Lien(debut - dite[0].count(" ") - 1, fin, cible, nombre=signe)
        annonce = any(lien.est("vs", "ecart") and lien.fin <= debut for lien in self.surs)
        enumere = {debut - 1, debut - 2, debut - 3} & {*self.reels, *self.prevus}
        suit = enumere or any(a.est("vs", "ecart", "periode", "mesure") for a in avant)
        oppose = any(lien.est("vs") and lien.debut >= fin for lien in self.surs)
        opposes = (a for lien in apres if lien.est("vs") for a in self._voisins(lien.fin, 1))
        ouvre = any(a.est("ecart") for a in apres) or any(a.est("mesure") for a in opposes)
        calcul = any(lien.est("taux", "part", "ratio") for lien in self.surs) and not oppose
        ensemble = self.reels and (oppose or not (self.en_colonnes or calcul))
        return Lien(debut, fin, cible) if (annonce and suit) or ouvre or ensemble else None

    def _chiffre(self, debut: int, fin: int, nom: str) -> Lien | None:
        """`Budget de marge`, where the budget's own table calls its column `Marge`."""
        budgets = [b for b in self.a_part if {*cle_de(b.nom)} == {*cle_de(nom)}]
        budgets = budgets or [b for b in self.a_part if {*cle_de(b.nom)} >= {*cle_de(nom)}]
        voisins = (*self._voisins(fin, 1, liaisons=True), *self._voisins(debut, -1, liaisons=True))
        for lien in (lien for lien in voisins if lien.est("mesure")):
            if siens := [b for b in budgets if lien.nom in (b.realise, b.mesure)]:
                budgets, debut, fin = siens, min(debut, lien.debut), max(fin, lien.fin)
                break
        principal = budgets and _principal(self.connaissance, budgets)
        if len(budgets := [budget for budget in budgets if budget.realise == principal]) != 1:
            return None
        mesure, formule = budgets[0].mesure, au_budget(x.Nom(budgets[0].realise), budgets)
        return Lien(debut, fin, Cible("mesure", mesure, self.mesures[mesure].table, formule))

    def _realises(self, *, compare: bool) -> Iterator[Lien]:
        """`Réalisé`, where no column has that name. Against a budget, it goes without saying."""
        nommees = [lien for lien in self.surs if lien.est("mesure")]
        for rang in (r for r in self.reels if not any(a.couvre(r) for a in nommees)):
            if compare:
                yield Lien(rang, rang + 1, Cible("petit"))
            elif self.a_part and not nommees and rang < 2:
                nom = _principal(self.connaissance, self.a_part)
                cible = Cible("mesure", nom, self.mesures[nom].table, x.Nom(nom), vague=True)
                yield Lien(rang, rang + 1, cible)

    def _double_le_realise(self, lien: Lien) -> bool:
        """Where both tables have such a column, `CA` and `région` are those of the actuals."""
        reelle, graphe = self.tables.get(lien.table), self.connaissance.graphe
        if not reelle or graphe.mene_a_une_ligne(reelle, lien.table):
            return False
        if lien.est("mesure"):
            return not any(lien.couvre(rang) for rang in self.prevus)
        rivaux = [a for a in self.liens if (a.debut, a.fin) == (lien.debut, lien.fin)]
        if not (axe := self.connaissance.catalogue.axes.get(lien.nom)) or not axe.colonne:
            return bool(axe)  # Nobody counts the rows of a budget.
        if axe.temporel:
            return any(rival.est("mois", "trimestre", "annee") for rival in rivaux)
        autre = jumeau(self.connaissance, axe, reelle)
        return any(autre and (a.sens, a.table) == (lien.sens, autre.table) for a in rivaux)


def _principal(connaissance: Connaissance, budgets: list[Budget]) -> str:
    principaux = faits.mesures_principales(connaissance.catalogue)
    return min((budget.realise for budget in budgets), key=lambda nom: nom not in principaux)


def mesure_sous_entendue(phrase: Phrase) -> x.Nom:
    """In `écart au budget par service`: the figure that has a budget."""
    budgets = budgets_de(phrase.connaissance)
    principal = _principal(phrase.connaissance, budgets)
    noms = [*dict.fromkeys([principal, *(budget.realise for budget in budgets)])]
    options = ((0.3 * (nom != principal), x.Nom(nom)) for nom in noms[:4])
    return phrase.supposer(*options)


def cote_du_budget(liens: Sequence[Lien]) -> int:
    """1 for `au-dessus du budget`, -1 for `en dessous`."""
    return next((int(a.nombre) for a in liens if a.est("reference") and a.nombre), 0)


def _version(phrase: Phrase, demande: Demande, nom: str) -> str:
    """Between `Budget initial` and `Budget révisé`, the analyst chooses."""
    lues = x.noms_lus(mesures_de(phrase.connaissance, demande)[0])
    noms = [*dict.fromkeys(b.nom for b in budgets_de(phrase.connaissance) if b.realise in lues)]
    possibles = [autre for autre in noms if {*cle_de(autre)} >= {*cle_de(nom)}]
    if len(possibles) < 2 or cle_de(nom) in map(cle_de, possibles):
        return nom
    return phrase.supposer(*((0.2, autre) for autre in possibles[:4]))


def opposer_au_budget(phrase: Phrase, demande: Demande, axes: Axes) -> Demande:
    if not (references := phrase.prendre_tous("reference")):
        return demande
    if not demande.mesures:
        raise Impasse
    phrase.prendre_tous("vs", "ecart", "entre")
    noms = [*(demande.contre if phrase.dit("aussi") else ())]
    noms += [_version(phrase, demande, lien.nom) for lien in references]
    demande = demande.avec(contre=[*dict.fromkeys(noms)])
    if demande.comparaison in (PART, VARIATION):
        demande = demande.avec(comparaison=None)  # That of the question before.
    if (cote := cote_du_budget(references)) and axes.sujet and not phrase.dit(*SUPERLATIFS):
        seuil = Seuil(mesure=ECART, operateur=">" if cote > 0 else "<", valeur=0)
        demande = demande.avec(seuils=[*demande.seuils, seuil])
    taux = phrase.prendre_tous("part", "taux")
    return demande.avec(trier_par=VARIATION) if taux and demande.axes else demande

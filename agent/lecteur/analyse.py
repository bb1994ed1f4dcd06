"""All that is made of a question's words before anything is decided."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby

from agent.connaissance import Connaissance
from agent.indicateurs import Demande
from agent.indicateurs import expressions as x
from agent.lecons import DATE
from agent.lecteur.decision import Poids
from agent.lecteur.grammaire import grammaire
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.liens import couvertures, lier
from agent.lecteur.noms import index_des_noms, index_des_valeurs
from agent.lecteur.orthographe import corriger
from agent.lecteur.phrase import Phrase
from agent.lecteur.propositions import Propositions, proposer
from agent.lecteur.suppositions import cible_de, deviner
from audit.contexte import Contexte
from data.catalogue import lexique
from data.catalogue.mots import Jeton, cle_de, decouper
from data.langue import langue_courante

_TABLES_PAR_QUESTION = 3
_GRANDES_COLONNES = 3
_COQUILLE = 0.04
# A word that costs more to leave out may be a filter, whatever the fitted weights say.
_OMISSION_MAX = 0.3


@dataclass(frozen=True)
class Analyse:
    connaissance: Connaissance
    texte: str
    jetons: Sequence[Jeton]
    liens: Sequence[Lien]
    propositions: Propositions
    # The spans that nothing in the source or the grammar explains.
    lacunes: Sequence[Lien]
    # Each mistyped word, with the word that it was read as.
    corrections: Mapping[str, str]

    @cached_property
    def couverture(self) -> Sequence[Lien]:
        """That of its likeliest reading, or else its cheapest."""
        valides = self.propositions.valides
        return valides[0].couverture if valides else couvertures(self.liens, len(self.jetons))[0]

    @property
    def est_complete(self) -> bool:
        """Whether its likeliest reading can be computed, and leaves out no word that may matter."""
        omis = any(lien.doutes.get("ignore", 0) > _OMISSION_MAX for lien in self.couverture)
        bloquee = omis or self.lacunes or self.propositions.obstacle
        return bool(self.propositions.valides) and not bloquee

    @property
    def inconnus(self) -> list[str]:
        return [self.ecrit(lien) for lien in self.lacunes]

    def ecrit(self, lien: Lien) -> str:
        return self.texte[self.jetons[lien.debut].debut : self.jetons[lien.fin - 1].fin]


def analyser(
    contexte: Contexte,
    connaissance: Connaissance,
    texte: str,
    precedente: Demande | None,
    appris: Mapping[str, str],
    poids: Poids,
) -> Analyse:
    """`appris` gives, by word, the measure or axis that this analyst has said it means."""
    jetons = decouper(texte)
    sens = ((mot, cible_de(connaissance, nom)) for mot, nom in appris.items() if mot != DATE)
    cibles = {mot: cible for mot, cible in sens if cible}
    liens = lier(connaissance, jetons, cibles)
    if len(connaissance.profils) < len(connaissance.tables):
        connaissance.etudier(contexte, _plus_nommees(liens))
        liens = lier(connaissance, jetons, cibles)
    if corriges := _corriger(connaissance, jetons, liens):
        jetons = [replace(j, mot=corriges.get(rang, j.mot)) for rang, j in enumerate(jetons)]
        liens = [
            a.doutant(synonyme=a.synonyme + _COQUILLE) if any(map(a.couvre, corriges)) else a
            for a in lier(connaissance, jetons, cibles)
        ]
    lacunes = _lacunes(liens, len(jetons))
    chercher = partial(_dans_les_grandes_colonnes, contexte, connaissance, texte, jetons)
    if retrouvees := [lien for lacune in lacunes[:2] for lien in chercher(lacune)]:
        liens += retrouvees
        lacunes = _lacunes(liens, len(jetons))
    liens += lacunes
    liens += [lien for lacune in lacunes[:2] for lien in deviner(connaissance, jetons, lacune)]
    lire = partial(Phrase, connaissance, texte, jetons, appris.get(DATE, ""))
    propositions = proposer(connaissance, couvertures(liens, len(jetons)), lire, precedente, poids)
    corrections = {jetons[rang].brut: mot for rang, mot in corriges.items()}
    return Analyse(connaissance, texte, jetons, liens, propositions, lacunes, corrections)


def _plus_nommees(liens: list[Lien]) -> list[str]:
    """Among hundreds of tables, a word that all of them have points to none."""
    par_suite: dict[tuple[int, int], set[str]] = {}
    for lien in (lien for lien in liens if lien.table):
        par_suite.setdefault((lien.debut, lien.fin), set()).add(lien.table)
    tables = {a.table: None for a in sorted(liens, key=lambda a: a.cout) if a.est("axe", "mesure")}
    points = {t: sum(1 / len(s) for s in par_suite.values() if t in s) for t in tables}
    classees = sorted(points, key=lambda t: -points[t])[:_TABLES_PAR_QUESTION]
    return [table for table in classees if points[table] > points[classees[0]] / 2]


def _lacunes(liens: Sequence[Lien], longueur: int) -> list[Lien]:
    """Runs of words that even the cheapest cover leaves out, as one link each."""
    couverture = couvertures(liens, longueur, 1)[0]
    suites = groupby(couverture, lambda lien: lien.est("inconnu") and "ignore" in lien.doutes)
    inconnues = [[*suite] for inconnue, suite in suites if inconnue]
    return [
        Lien(suite[0].debut, suite[-1].fin, Cible("inconnu"), {"ignore": 0.8 + len(suite) / 10})
        for suite in inconnues
    ]


def _corriger(
    connaissance: Connaissance, jetons: Sequence[Jeton], liens: Sequence[Lien]
) -> dict[int, str]:
    surs = [
        lien
        for lien in liens
        if lien.cout < 0.3 and lien.synonyme < 0.1 and not lien.est("inconnu")
    ]
    lus = {rang for lien in surs for rang in range(lien.debut, lien.fin)}
    douteux = [rang for rang, jeton in enumerate(jetons) if rang not in lus and jeton.mot.isalpha()]
    if not douteux:
        return {}
    langue = langue_courante()
    connus = sorted(grammaire().mots[langue] | lexique.mots_connus())
    valeurs = sorted(index_des_valeurs(connaissance).mots)
    propres = sorted(index_des_noms(connaissance).mots)
    corriges = {
        rang: corriger(jetons[rang].brut, langue, propres, valeurs)
        or corriger(jetons[rang].brut, langue, connus, ())
        for rang in douteux[:6]
    }
    return {rang: mot for rang, mot in corriges.items() if mot and mot != jetons[rang].mot}


def _dans_les_grandes_colonnes(
    contexte: Contexte,
    connaissance: Connaissance,
    texte: str,
    jetons: Sequence[Jeton],
    lacune: Lien,
) -> Iterator[Lien]:
    """A name or a code, in a column that has too many values to be kept in mind."""
    fin = lacune.fin
    # The digits of `CMD-2041` are part of the code.
    while fin < len(jetons) and jetons[fin].mot[0].isdigit():
        entre = texte[jetons[fin - 1].fin : jetons[fin].debut]
        if len(entre) > 1 or entre == " ":
            break
        fin += 1
    cherche = texte[jetons[lacune.debut].debut : jetons[fin - 1].fin]
    if cherche.islower() and fin == lacune.fin:
        return
    grandes = [
        (nom, axe)
        for nom, axe in connaissance.catalogue.axes.items()
        if axe.type == "texte" and axe.role != "texte"
        if (vu := connaissance.vu(axe)).distinctes and not vu.valeurs
    ]
    for nom, axe in grandes[:_GRANDES_COLONNES]:
        proches = connaissance.chercher_valeur(contexte, axe.table, axe.colonne, cherche)
        if valeurs := tuple(valeur for valeur in proches if cle_de(valeur) == cle_de(cherche)):
            yield Lien(lacune.debut, fin, Cible("valeur", nom, axe.table, x.Parmi(nom, valeurs)))

"""All that is made of a question's words before anything is decided."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
        return bool(self.propositions.valides) and not (
            omis or self.lacunes or self.propositions.obstacle
        )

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
    cibles = {
        mot: cible
        for mot, nom in appris.items()
        if mot != DATE and (cible := cible_de(connaissance, nom))
    }
    liens = lier(connaissance, jetons, cibles)
    if len(connaissance.profils) < len(connaissance.tables):
        nommees = (
            lien.table
            for lien in sorted(liens, key=lambda lien: lien.cout)
            if lien.est("axe", "mesure")
        )
        connaissance.etudier(contexte, _plus_nommees([*nommees], liens))
        liens = lier(connaissance, jetons, cibles)
    corriges = _corriger(connaissance, jetons, liens)
    if corriges:
        jetons = [replace(j, mot=corriges.get(rang, j.mot)) for rang, j in enumerate(jetons)]
        liens = [
            replace(
                lien, doutes=lien.doutes | {"synonyme": lien.doutes.get("synonyme", 0) + _COQUILLE}
            )
            if any(lien.debut <= rang < lien.fin for rang in corriges)
            else lien
            for lien in lier(connaissance, jetons, cibles)
        ]
    lacunes = _lacunes(liens, len(jetons))
    if retrouvees := [
        v
        for lacune in lacunes[:2]
        for v in _dans_les_grandes_colonnes(contexte, connaissance, texte, jetons, lacune)
    ]:
        liens += retrouvees
        lacunes = _lacunes(liens, len(jetons))
    liens += lacunes
    liens += [lien for lacune in lacunes[:2] for lien in deviner(connaissance, jetons, lacune)]
    propositions = proposer(
        connaissance, texte, jetons, liens, precedente, poids, appris.get(DATE, "")
    )
    corrections = {jetons[rang].brut: mot for rang, mot in corriges.items()}
    return Analyse(connaissance, texte, jetons, liens, propositions, lacunes, corrections)


def _plus_nommees(tables: list[str], liens: list[Lien]) -> list[str]:
    """Among hundreds of tables, a word that all of them have points to none."""
    par_suite: dict[tuple[int, int], set[str]] = {}
    for lien in (lien for lien in liens if lien.table):
        par_suite.setdefault((lien.debut, lien.fin), set()).add(lien.table)
    points = {
        t: sum(1 / len(s) for s in par_suite.values() if t in s) for t in dict.fromkeys(tables)
    }
    meilleur = max(points.values(), default=0)
    return [t for t in sorted(points, key=lambda t: -points[t]) if points[t] > meilleur / 2][
        :_TABLES_PAR_QUESTION
    ]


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
    surs = {
        rang
        for lien in liens
        if lien.cout < 0.3
        for rang in range(lien.debut, lien.fin)
        if lien.doutes.get("synonyme", 0) < 0.1
    }
    if not (
        douteux := [rang for rang, j in enumerate(jetons) if rang not in surs and j.mot.isalpha()]
    ):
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
    grandes = [
        (nom, axe)
        for nom, axe in connaissance.catalogue.axes.items()
        if axe.type == "texte"
        and axe.role != "texte"
        and connaissance.vu(axe).distinctes
        and not connaissance.vu(axe).valeurs
    ]
    fin = lacune.fin
    while (
        fin < len(jetons)
        and jetons[fin].mot[0].isdigit()
        and jetons[fin].debut - jetons[fin - 1].fin < 2
        and " " not in texte[jetons[fin - 1].fin : jetons[fin].debut]
    ):
        fin += 1
    cherche = texte[jetons[lacune.debut].debut : jetons[fin - 1].fin]
    for nom, axe in (
        grandes[:_GRANDES_COLONNES] if not cherche.islower() or fin > lacune.fin else ()
    ):
        proches = connaissance.chercher_valeur(contexte, axe.table, axe.colonne, cherche)
        if valeurs := tuple(valeur for valeur in proches if cle_de(valeur) == cle_de(cherche)):
            yield Lien(lacune.debut, fin, Cible("valeur", nom, axe.table, x.Parmi(nom, valeurs)))

"""One cover of a question, from which each step of a reading takes the links that it explains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.lecteur.lien import RIEN, Doutes, Lien
from data.catalogue import Axe, Mesure
from data.catalogue.lexique import concepts_de, natures_de
from data.catalogue.mots import Jeton, singulier
from data.catalogue.profil import ProfilColonne

T = TypeVar("T")
_MUETS = ("petit", "creux", "action", "aparte", "inconnu")
_COORDINATIONS = {"et", "and", "ou", "or", "puis"}


class Impasse(Exception):
    """These links make no question."""


def nomme_des_lignes(axe: Axe) -> bool:
    """Each of its values is a row, or a document whose lines the rows are."""
    return axe.entite or axe.role == "document"


class Phrase:
    """`choix` says which way to take at the first forks; the others take the cheapest.

    `date_apprise` is the one that this analyst has chosen to go by, if any.
    """

    def __init__(
        self,
        connaissance: Connaissance,
        texte: str,
        jetons: Sequence[Jeton],
        date_apprise: str,
        couverture: Sequence[Lien],
        choix: Sequence[int] = (),
    ) -> None:
        self.date_apprise = date_apprise
        self.connaissance, self.catalogue = connaissance, connaissance.catalogue
        self.graphe = connaissance.graphe
        self.texte, self.jetons, self.couverture = texte, jetons, couverture
        self.liens = [lien for lien in couverture if not lien.est(*_MUETS)]
        self.liens = [a for a, b in pairwise([*self.liens, RIEN]) if not self._precise(a, b)]
        self._sens = {lien.cible.sens for lien in couverture}
        self.doutes: Doutes = defaultdict(float)
        self.pire = 0.0
        self._pris: set[Lien] = set()
        # Links that turned out to change nothing.
        self.sans_effet: set[Lien] = set()
        self._rangs = {lien: rang for rang, lien in enumerate(self.liens)}
        self._imposes, self._faits = choix, list[int]()
        # The ways not taken, each as the `choix` that leads there.
        self.autres_chemins: list[list[int]] = []

    def _precise(self, premier: Lien, second: Lien) -> bool:
        """In `customer segment`, the first noun only says whose segment it is."""
        accoles = premier.fin == second.debut and not self.jetons[second.debut].pause
        if not (accoles and premier.est("axe") and second.est("axe")):
            return False
        axe, suivant = self.axe(premier), self.axe(second)
        chose = nomme_des_lignes(axe) or "entites" in natures_de(self.concepts(premier))
        sienne = not axe.entite or self.graphe.mene_a_une_ligne(axe.table, suivant.table)
        return chose and sienne and not nomme_des_lignes(suivant)

    def choisir(self, *options: tuple[float, T], doute: str = "tournure") -> T:
        if not options:
            raise Impasse
        if len(self._faits) < len(self._imposes):
            rang = self._imposes[len(self._faits)]
        else:
            rang = min(range(len(options)), key=lambda r: options[r][0])
            self.autres_chemins += [[*self._faits, r] for r in range(len(options)) if r != rang]
        self._faits.append(rang)
        self.douter(options[rang][0], doute)
        return options[rang][1]

    def supposer(self, *options: tuple[float, T]) -> T:
        """A fork between things that the question does not name."""
        return self.choisir(*options, doute="suppose")

    def opter(self, *, oui: float, non: float) -> bool:
        """A fork between yes and no, given what each costs."""
        return self.choisir((oui, True), (non, False))

    def douter(self, cout: float, doute: str = "tournure") -> None:
        self.doutes[doute] += cout
        self.pire = max(self.pire, cout)

    def tous(self, *sens: str) -> list[Lien]:
        """Whether or not they were taken."""
        return [lien for lien in self.liens if lien.cible.sens in sens]

    def libres(self, *sens: str) -> Iterator[Lien]:
        """Checked one at a time, so that a step may take links as it goes."""
        return (a for a in (self.tous(*sens) if sens else self.liens) if a not in self._pris)

    def est_libre(self, lien: Lien, *sens: str) -> bool:
        return bool(lien) and lien not in self._pris and (not sens or lien.est(*sens))

    def premier(self, *sens: str) -> Lien:
        return next(self.libres(*sens), RIEN)

    def prendre(self, *liens: Lien) -> None:
        self._pris.update(liens)

    def prendre_si(self, lien: Lien, *sens: str) -> bool:
        """Takes it if it is free and has one of those senses."""
        if libre := self.est_libre(lien, *sens):
            self.prendre(lien)
        return libre

    def prendre_tous(self, *sens: str) -> list[Lien]:
        self.prendre(*(trouves := [*self.libres(*sens)]))
        return trouves

    def dit(self, *sens: str) -> bool:
        """Whether or not it was taken."""
        return not self._sens.isdisjoint(sens)

    def contient(self, *mots: str) -> bool:
        return any(jeton.mot in mots for jeton in self.jetons)

    def est_arretee(self) -> bool:
        """`À fin mars`."""
        return any(lien.moment and lien.moment.arrete for lien in self.liens)

    def voisin(self, lien: Lien, pas: int, *sautes: str) -> Lien:
        """The next link in that direction whose sense is not one of `sautes`."""
        rang = self._rangs.get(lien)
        while rang is not None and 0 <= (rang := rang + pas) < len(self.liens):
            if not self.liens[rang].est(*sautes):
                return self.liens[rang]
        return RIEN

    def avant(self, lien: Lien, *sautes: str) -> Lien:
        return self.voisin(lien, -1, *sautes)

    def apres(self, lien: Lien, *sautes: str) -> Lien:
        return self.voisin(lien, 1, *sautes)

    def petits(self, lien: Lien) -> set[str]:
        """The small words between it and the link before, with `,` for any punctuation."""
        debut = max(self.avant(lien).fin, 0)
        pauses = {"," for jeton in self.jetons[debut : lien.debut + 1] if jeton.pause}
        return {jeton.mot for jeton in self.jetons[debut : lien.debut]} | pauses

    def precede_de(self, lien: Lien, *petits: str) -> bool:
        return not self.petits(lien).isdisjoint(petits)

    def est_coordonne(self, lien: Lien) -> bool:
        return bool(self.avant(lien)) and self.precede_de(lien, ",", *_COORDINATIONS)

    def mots(self, *liens: Lien) -> list[str]:
        return [jeton.mot for lien in liens for jeton in self.jetons[lien.debut : lien.fin]]

    def concepts_mot_a_mot(self) -> frozenset[str]:
        """Of the whole question, with no set phrase."""
        return concepts_de(" ; ".join(jeton.mot for jeton in self.jetons))

    def concepts(self, *liens: Lien) -> frozenset[str]:
        return concepts_de(" ".join(self.mots(*liens)))

    def est_pluriel(self, lien: Lien) -> bool:
        mots = self.mots(lien)
        avant = self.mots(self.avant(lien))
        if avant in (["quel"], ["quelle"]):
            return False
        # `Sales rep` is one person.
        noms = mots[-1:] if avant in (["which"], ["what"]) else mots
        marque = any(len(m) > 3 and m[-1] in "sx" and singulier(m) != m for m in noms)
        return marque or self.precede_de(lien, "les", "sont", "are")

    def axe(self, lien: Lien) -> Axe:
        return self.catalogue.axes[lien.nom]

    def mesure(self, lien: Lien) -> Mesure | None:
        """None for a formula."""
        return self.catalogue.mesures.get(lien.nom) if lien.est("mesure") else None

    def mesure_de(self, formule: x.Expression) -> Mesure | None:
        """The first measure that it reads."""
        return next(filter(None, map(self.catalogue.mesures.get, x.noms_lus(formule))), None)

    def axes_dans(self, table: str) -> dict[str, Axe]:
        return {nom: axe for nom, axe in self.catalogue.axes.items() if axe.table == table}

    def mesures_dans(self, table: str) -> dict[str, Mesure]:
        return {nom: m for nom, m in self.catalogue.mesures.items() if m.table == table}

    def vu(self, axe: str) -> ProfilColonne:
        return self.connaissance.vu(self.catalogue.axes[axe])

    def part_vide(self, terme: Axe | Mesure) -> float:
        return self.connaissance.profil(terme.table).part_vide(terme.colonne)

    def echantillon(self, terme: Axe | Mesure) -> Sequence[Any]:
        return self.connaissance.profil(terme.table)[terme.colonne].echantillon

    def est_une_entite(self, lien: Lien) -> bool:
        return lien.est("axe") and self.axe(lien).entite

    def est_referencee(self, table: str) -> bool:
        return any(jointure.table_cible == table for jointure in self.catalogue.jointures)

    def est_une_ligne(self, lien: Lien) -> bool:
        """`factures`, in a table of invoices or of their lines. Not `clients`."""
        if not lien.est("axe"):
            return False
        axe, axes = self.axe(lien), self.catalogue.axes
        date_ses_lignes = (
            mesure.date in axes and axes[mesure.date].table == axe.table != mesure.table
            for mesure in self.catalogue.mesures.values()
        )
        entite = axe.entite and (not self.est_referencee(axe.table) or any(date_ses_lignes))
        return entite or axe.role == "document"

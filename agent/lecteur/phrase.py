"""One cover of a question, from which each step of a reading takes the links that it explains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from agent.connaissance import Connaissance
from agent.lecteur.lien import RIEN, Doutes, Lien
from data.catalogue import Axe, Mesure
from data.catalogue.lexique import concepts_de, natures_de
from data.catalogue.mots import Jeton, singulier

T = TypeVar("T")
_MUETS = ("petit", "creux", "action", "aparte", "inconnu")
_COORDINATIONS = {"et", "and", "ou", "or", "puis"}


class Impasse(Exception):
    """These links make no question."""


class Phrase:
    """`choix` says which way to take at the first forks; the others take the cheapest.

    `date_apprise` is the one that this analyst has chosen to go by, if any.
    """

    def __init__(
        self,
        connaissance: Connaissance,
        texte: str,
        jetons: Sequence[Jeton],
        couverture: Sequence[Lien],
        date_apprise: str,
        choix: Sequence[int] = (),
    ) -> None:
        self.date_apprise = date_apprise
        self.connaissance, self.catalogue = connaissance, connaissance.catalogue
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
        chose = (
            axe.entite
            or axe.role == "document"
            or "entites" in natures_de(concepts_de(" ".join(self.mots(premier))))
        )
        return (
            chose
            and not (suivant.entite or suivant.role == "document")
            and (
                not axe.entite
                or self.connaissance.graphe.mene_a_une_ligne(axe.table, suivant.table)
            )
        )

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

    def douter(self, cout: float, doute: str = "tournure") -> None:
        self.doutes[doute] += cout
        self.pire = max(self.pire, cout)

    def libres(self, *sens: str) -> Iterator[Lien]:
        """Checked one at a time, so that a step may take links as it goes."""
        voulus = [a for a in self.liens if a.cible.sens in sens] if sens else self.liens
        return (lien for lien in voulus if lien not in self._pris)

    def est_libre(self, lien: Lien, *sens: str) -> bool:
        return bool(lien) and lien not in self._pris and (not sens or lien.est(*sens))

    def premier(self, *sens: str) -> Lien:
        return next(self.libres(*sens), RIEN)

    def prendre(self, *liens: Lien) -> None:
        self._pris.update(liens)

    def prendre_tous(self, *sens: str) -> list[Lien]:
        self.prendre(*(trouves := [*self.libres(*sens)]))
        return trouves

    def dit(self, *sens: str) -> bool:
        """Whether or not it was taken."""
        return not self._sens.isdisjoint(sens)

    def voisin(self, lien: Lien, pas: int, *sautes: str) -> Lien:
        """The next link in that direction whose sense is not one of `sautes`."""
        rang = self._rangs.get(lien)
        while rang is not None and 0 <= (rang := rang + pas) < len(self.liens):
            if not self.liens[rang].est(*sautes):
                return self.liens[rang]
        return RIEN

    def petits(self, lien: Lien) -> set[str]:
        """The small words between it and the link before, with `,` for any punctuation."""
        debut = max(self.voisin(lien, -1).fin, 0)
        pause = any(jeton.pause for jeton in self.jetons[debut : lien.debut + 1])
        return {jeton.mot for jeton in self.jetons[debut : lien.debut]} | (
            {","} if pause else set()
        )

    def est_coordonne(self, lien: Lien) -> bool:
        return bool(self.voisin(lien, -1) and self.petits(lien) & {",", *_COORDINATIONS})

    def mots(self, lien: Lien) -> list[str]:
        return [jeton.mot for jeton in self.jetons[lien.debut : lien.fin]]

    def est_pluriel(self, lien: Lien) -> bool:
        mots = self.mots(lien)
        avant = self.mots(self.voisin(lien, -1))
        if avant in (["quel"], ["quelle"]):
            return False
        # `Sales rep` is one person.
        noms = mots[-1:] if avant in (["which"], ["what"]) else mots
        marque = any(len(m) > 3 and m[-1] in "sx" and singulier(m) != m for m in noms)
        return marque or bool(self.petits(lien) & {"les", "sont", "are"})

    def axe(self, lien: Lien) -> Axe:
        return self.catalogue.axes[lien.nom]

    def mesure(self, lien: Lien) -> Mesure | None:
        """None for a formula."""
        return self.catalogue.mesures.get(lien.nom) if lien.est("mesure") else None

    def en_nomme_la_sorte(self, lien: Lien) -> bool:
        """`Forfaits`, of a `Type forfait`."""
        sortes = {"type", "categorie", "famille"} & concepts_de(self.axe(lien).colonne)
        dits = concepts_de(" ".join(self.mots(lien)))
        return bool(
            sortes
            and lien.doutes.get("incomplet")
            and "categories" not in natures_de(dits - {"site"})
            and "type" not in dits
        )

    def est_referencee(self, table: str) -> bool:
        return any(jointure.table_cible == table for jointure in self.catalogue.jointures)

    def est_une_ligne(self, lien: Lien) -> bool:
        """`factures`, in a table of invoices or of their lines. Not `clients`."""
        if not lien.est("axe"):
            return False
        axe = self.axe(lien)
        entite = axe.entite and (
            not self.est_referencee(axe.table)
            or any(
                mesure.date in self.catalogue.axes
                and self.catalogue.axes[mesure.date].table == axe.table != mesure.table
                for mesure in self.catalogue.mesures.values()
            )
        )
        return entite or axe.role == "document"

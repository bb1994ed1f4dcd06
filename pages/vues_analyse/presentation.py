"""A turn's result made ready to draw, for the page and for the report."""

from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import Any

from agent.question.tour import Tour
from agent.resultats.colonnes import (
    decimales_des_colonnes,
    decrire_colonnes,
    ecrire_cellule,
    juger,
    signe_de,
)
from agent.resultats.croisement import TOTAL, Croisement, croiser
from agent.resultats.entete import Entete
from agent.resultats.forme import Forme, choisir_forme
from data.langue import _
from garde_fous.resultat import Resultat

_TEXTE_COURT = 40


@dataclass(frozen=True)
class Presentation:
    lignes: list[list[Any]]
    entetes: list[Entete]
    masquees: set[int]
    constantes: set[int]
    secondaires: set[int]
    # The same figures over fewer axes, the grand total last.
    totaux: tuple[Resultat, ...] = ()

    @classmethod
    def de(cls, tour: Tour) -> "Presentation":
        assert tour.resultat
        execution = tour.executions[-1]
        return cls(
            tour.resultat["lignes"],
            decrire_colonnes(tour.resultat, tour.entetes),
            set(execution.positions_masquees),
            set(execution.positions_constantes),
            set(tour.hors_graphique),
            tuple(total.resultat for total in tour.totaux),
        )

    @property
    def forme(self) -> Forme | None:
        # A constant may label rows, but a number that no table gave is never drawn.
        inventees = {i for i in self.constantes if self.entetes[i].role == "mesure"}
        return choisir_forme(
            self.lignes, self.entetes, self.masquees | self.secondaires | inventees
        )

    @cached_property
    def decimales(self) -> list[int]:
        return decimales_des_colonnes(self.lignes, self.entetes)

    def titre(self, position: int) -> str:
        libelle = self.entetes[position].libelle
        if position in self.constantes and self.entetes[position].role == "mesure":
            return _("{colonne} (constante)").format(colonne=libelle)
        return f"🔒 {libelle}" if position in self.masquees else libelle

    def cellule(self, position: int, valeur: Any) -> str:
        if position in self.masquees:
            return _("masqué")
        return ecrire_cellule(valeur, self.entetes[position], self.decimales[position])

    def _reperes(self) -> list[str]:
        """What names the only row, as far as a card has room for it."""
        textes = (
            self.cellule(i, self.lignes[0][i])
            for i, entete in enumerate(self.entetes)
            if entete.role != "mesure" and i not in self.masquees
        )
        return [texte for texte in textes if len(texte) <= _TEXTE_COURT][:2]

    def tient_en_chiffres(self, forme: Forme) -> bool:
        """Whether the cards say it all, so that a table would only repeat them."""
        faces = [ecarts for valeur in forme.y for ecarts in self._faces(valeur).values()]
        dites = len(forme.y) + len(faces) + sum(map(len, faces)) + len(self._reperes())
        return dites == len(self.entetes)

    def grands_chiffres(self, forme: Forme) -> str:
        ligne, reperes = self.lignes[0], self._reperes()
        cartes = "".join(
            f"<div><small>{escape(' · '.join([self.titre(i), *reperes])[:160])}</small>"
            f"<b>{escape(self.cellule(i, ligne[i]))}</b>{self._ecarts(i)}</div>"
            for i in forme.y
        )
        return f'<div class="vigie-grands-chiffres">{cartes}</div>'

    def _faces(self, valeur: int) -> dict[int, list[int]]:
        """By reference, the gaps of that figure."""
        faces: dict[int, list[int]] = {}
        for position, entete in enumerate(self.entetes):
            if entete.compare and entete.compare[0] == valeur:
                faces.setdefault(entete.compare[1], []).append(position)
        return faces

    def _ecarts(self, valeur: int) -> str:
        ligne, html = self.lignes[0], ""
        for reference, ecarts in self._faces(valeur).items():
            connus = [self.cellule(i, ligne[i]) for i in ecarts if ligne[i] is not None]
            fleche = {1: "▲ ", -1: "▼ "}.get(signe_de(ligne[ecarts[0]]), "")
            contre = (
                f"vs {self.entetes[reference].serie} ({self.cellule(reference, ligne[reference])})"
            )
            html += (
                f'<p class="vigie-ecart"><span {self._jugement(ecarts[0], ligne)}>'
                f"{escape(fleche + ' · '.join(connus))}</span> <small>{escape(contre)}</small></p>"
            )
        return html

    def _jugement(self, position: int, ligne: list[Any], classe: str = "") -> str:
        """A cell's attributes. Its title says in words what its colour does."""
        jugements = {1: ("vigie-bon", _("Favorable")), -1: ("vigie-mauvais", _("Défavorable"))}
        teinte, titre = jugements.get(juger(ligne, self.entetes, position), ("", ""))
        classes = f"{classe} {teinte}".strip()
        return f'class="{classes}"' + f' title="{titre}"' * bool(titre)

    @cached_property
    def croisement(self) -> Croisement | None:
        return croiser(self.lignes, self.entetes, self.totaux)

    @property
    def hauteur(self) -> int:
        """In rows, as it is laid out."""
        return len(self.croisement.rangees) - 1 if self.croisement else len(self.lignes)

    @property
    def total(self) -> "Presentation | None":
        """Of a comparison along some axes, the same with none."""
        if len(self.totaux) != 1:
            return None
        axes = len(self.entetes) - len(self.totaux[0]["colonnes"])
        entetes = [
            replace(e, compare=e.compare and (e.compare[0] - axes, e.compare[1] - axes))
            for e in self.entetes[axes:]
        ]
        return Presentation(self.totaux[0]["lignes"], entetes, set(), set(), set())

    def tableau(self, lignes_max: int) -> str:
        if self.croisement:
            return self._tableau_croise(self.croisement, lignes_max)

        def classer(position: int) -> str:
            if any(len(self.cellule(position, r[position])) > _TEXTE_COURT for r in lignes):
                return "vigie-long"
            return f"vigie-{'masque' if position in self.masquees else self.entetes[position].role}"

        def cases(ligne: list[Any], depuis: int = 0) -> str:
            return "".join(
                _case("td", self._jugement(i, ligne, classes[i]), self.cellule(i, ligne[i]))
                for i in montrees[depuis:]
            )

        lignes = self.lignes[:lignes_max]
        classes = list(map(classer, range(len(self.entetes))))
        montrees = [
            i
            for i, entete in enumerate(self.entetes)
            if not (entete.regroupe and all(ligne[i] == 1 for ligne in lignes))
        ]
        titres = (_case("th", f'class="{classes[i]}"', self.titre(i)) for i in montrees)
        pied = ""
        if total := self.total:
            axes = len(classes) - len(total.entetes)
            pied = _case("td", f'colspan="{axes}"', _("Total"))
            pied += cases([*[None] * axes, *total.lignes[0]], axes)
        return _table("".join(titres), [*map(cases, lignes)], pied)

    def _tableau_croise(self, croisement: Croisement, lignes_max: int) -> str:
        bas, travers = croisement.axes

        def nom(axe: int, membre: Any) -> str:
            return _("Total") if membre is TOTAL else self.cellule(axe, membre)

        def classe(colonne: Any) -> str:
            return 'class="vigie-mesure{}"'.format(" vigie-total" * (colonne is TOTAL))

        def chiffre(rangee: Any, colonne: Any) -> str:
            connue = (rangee, colonne) in croisement.cases
            texte = self.cellule(2, croisement.cases[rangee, colonne]) if connue else "–"
            return _case("td", classe(colonne), texte)

        def cases(rangee: Any) -> str:
            chiffres = (chiffre(rangee, colonne) for colonne in croisement.colonnes)
            return _case("td", 'class="vigie-axe"', nom(bas, rangee)) + "".join(chiffres)

        coin = _case("th", 'class="vigie-axe"', f"{self.titre(bas)} × {self.titre(travers)}")
        titres = (_case("th", classe(c), nom(travers, c)) for c in croisement.colonnes)
        corps = [*map(cases, croisement.rangees[:-1][:lignes_max])]
        return _table(coin + "".join(titres), corps, cases(TOTAL))


def _case(balise: str, attributs: str, texte: str) -> str:
    return f"<{balise} {attributs}>{escape(texte)}</{balise}>"


def _table(titres: str, rangees: list[str], pied: str) -> str:
    corps = "".join(f"<tr>{rangee}</tr>" for rangee in (titres, *rangees))
    corps += f"<tfoot><tr>{pied}</tr></tfoot>" * bool(pied)
    return f'<div class="vigie-cadre"><table class="vigie-table">{corps}</table></div>'

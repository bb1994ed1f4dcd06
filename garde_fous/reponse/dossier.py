"""The evidence of one answer, laid out for searching, the latest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from babel import Locale

from data.catalogue.mots import LIAISONS
from data.langue import LANGUES
from garde_fous.reponse.dates import Intervalle, periode_de
from garde_fous.reponse.mentions import Mentions, mentions
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import MOT, racines
from garde_fous.reponse.verdict import Justification, Preuves

# Row counts and thresholds are small numbers: from old queries they would match by chance.
_RECENTS = 4
_MOTS_D_UN_FILTRE = 5


class Libelle(NamedTuple):
    """A stored text. Without a source, it can label a row but vouches for none of its digits."""

    valeur: str
    axe: str | None
    source: Justification | None


@cache
def _pays() -> dict[str, tuple[str, ...]]:
    """By its code or by any of them, a country's names."""
    pays = [Locale(langue).territories for langue in LANGUES]
    lots = {code: tuple(noms[code] for noms in pays) for code in map(str, pays[0])}
    return {n: lot for code, lot in lots.items() for n in (code.replace("GB", "UK"), *lot)}


class Dossier:
    def __init__(self, preuves: Preuves, citations: Sequence[str]) -> None:
        self.preuves, self.aujourdhui = preuves, preuves.aujourdhui
        self.textes: list[tuple[Mentions, Justification]] = [
            *((mentions(preuves.documents[cite]), Justification("document")) for cite in citations),
            *((mentions(fait), Justification("fait")) for fait in preuves.faits),
            *((mentions(texte), Justification("question")) for texte in preuves.questions[::-1]),
        ]
        admis = {self.aujourdhui.year, *(n.valeur for lues, _ in self.textes for n in lues.nombres)}
        rangs = reversed(range(len(preuves.executions)))
        self.tableaux = [ResultatLu(rang, preuves, admis) for rang in rangs]
        self.recents, self.anciens = self.tableaux[:_RECENTS], self.tableaux[_RECENTS:]
        self.mesures = [mesure for tableau in self.recents for mesure in tableau.mesures]

    def cellule(self, source: Justification) -> tuple[ColonneDuResultat, int]:
        assert source.execution is not None and source.colonne is not None
        return self.tableaux[-1 - source.execution].colonnes[source.colonne], source.ligne or 0

    def source_de_date(self, lectures: Sequence[Intervalle]) -> Justification | None:
        """A result, its query, a trusted text or today."""
        jour = Intervalle(self.aujourdhui, self.aujourdhui)
        textes = [(periode, source) for lues, source in self.textes for periode in lues.periodes]
        textes.append((jour, Justification("aujourdhui")))
        sources = (tableau.source_de_date(dite) for dite in lectures for tableau in self.tableaux)
        autres = (s for dite in lectures for connue, s in textes if connue.soutient(dite))
        return next(filter(None, chain(sources, autres)), None)

    @cached_property
    def libelles(self) -> dict[tuple[str, ...], list[Libelle]]:
        """By their words."""
        index: dict[tuple[str, ...], list[Libelle]] = {}
        for libelle in self._libelles():
            index.setdefault(racines(libelle.valeur), []).append(libelle)
        return index

    @cached_property
    def autres_noms(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """The words of a translation or a synonym, and those of the label that it stands for."""
        sans_article = {t[1:]: t for t in self.libelles if len(t) > 1 and t[0] in LIAISONS}
        connus, pays = self.preuves.conventions.autres_noms, _pays()
        return sans_article | {
            racines(nom): termes
            for termes, libelles in self.libelles.items()
            for libelle in libelles
            for nom in connus.get(libelle.valeur, ()) + pays.get(libelle.valeur, ())
        }

    @cached_property
    def noms_courts(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """`Nice` for `Nice Terminal 2`: a capitalised word that no other label or column has."""
        propres = [
            (racines(mot), termes)
            for termes, (libelle, *_) in self.libelles.items()
            if termes[1:] and libelle.source and libelle.axe
            for mot in MOT.findall(libelle.valeur)
            if len(mot) > 3 and mot.istitle()
        ]
        vus = Counter([mot for mot, _ in propres] + [(m,) for c in self.mesures for m in c.mots])
        return {mot: termes for mot, termes in propres if vus[mot] == 1}

    def _libelles(self) -> Iterator[Libelle]:
        vus = set()
        for tableau in self.tableaux:
            for colonne in tableau.du_genre("texte"):
                axe = colonne.nom.lower()
                for ligne, cellule in colonne.cellules.items():
                    if (axe, valeur := str(cellule)) not in vus:
                        vus.add((axe, valeur))
                        source = None if colonne.saisie(cellule) else colonne.source(ligne)
                        yield Libelle(valeur, axe, source)
            for nom in tableau.requete.noms_chiffres:
                if not periode_de(nom):
                    yield Libelle(nom.replace("_", " "), None, tableau.source("requete"))
            filtres = tableau.requete.filtres
            yield from (Libelle(v, axe, None) for axe, lot in filtres.valeurs.items() for v in lot)
            for texte in filtres.textes:
                mots = racines(texte)
                if 0 < len(mots) <= _MOTS_D_UN_FILTRE and mots[0].isalpha():
                    yield Libelle(texte, None, tableau.source("requete"))
        # The other values of a column are labels too: a figure is never theirs.
        for tableau in self.recents:
            lues = {c.nom.lower(): c.formule.colonnes_lues for c in tableau.du_genre("texte")}
            filtrees = {axe: {axe} for axe in tableau.requete.filtres.valeurs}
            for axe, colonnes in (filtrees | lues).items():
                stockees = (self.preuves.conventions.valeurs.get(nom, ()) for nom in colonnes)
                yield from (Libelle(valeur, axe, None) for valeur in chain(*stockees))
        yield from (Libelle(valeur, None, Justification("fait")) for valeur in self.preuves.valeurs)

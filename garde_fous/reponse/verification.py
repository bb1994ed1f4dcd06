"""Gives each figure and claim of an answer its evidence, or says which have none."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from garde_fous.reponse import rappels
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.affirmations import affirmations_fausses, reponses_permises
from garde_fous.reponse.appellation import mal_nommee
from garde_fous.reponse.attribution import mal_attribuee
from garde_fous.reponse.calculs import Cellule, Valeur, lire
from garde_fous.reponse.direction import a_contresens
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mesures import cellules_egales, meme_unite
from garde_fous.reponse.nombres import NombreEcrit, nombre_insere
from garde_fous.reponse.phrase import Lecture
from garde_fous.reponse.recalcul import recalculer
from garde_fous.reponse.reperage import Reperage
from garde_fous.reponse.texte import INVERSIONS, TexteLu, racines
from garde_fous.reponse.verdict import Chiffre, Justification, Preuves, RenvoiEcrit, Verdict

_CITATION = re.compile(r"\bfaq[- ]?\d+|\bdef-\w+")


def verifier_reponse(texte: str, preuves: Preuves, renvois: Sequence[RenvoiEcrit] = ()) -> Verdict:
    """`renvois` are the passages that code wrote: only the words around them can be wrong."""
    return _Examen(texte, preuves, renvois).verdict()


class _Examen:
    def __init__(self, brut: str, preuves: Preuves, renvois: Sequence[RenvoiEcrit]) -> None:
        self.texte = TexteLu(brut)
        self.renvois = {self.texte.vers_net(r.debut, r.fin): r for r in renvois}
        # By their first position, the figures among them.
        self.inseres: dict[int, RenvoiEcrit] = {}
        self.figures: list[NombreEcrit] = []
        for (debut, fin), renvoi in self.renvois.items():
            if renvoi.valeur is not None:
                nombre = nombre_insere(self.texte, debut, fin, renvoi.valeur)
                self.inseres[nombre.debut] = renvoi
                self.figures.append(nombre)
                self.texte.cacher(min(debut, nombre.debut), max(fin, nombre.fin))
        cites = list(dict.fromkeys(self._citations(preuves)))
        self.citations = tuple(cite for cite in cites if cite in preuves.documents)
        self.inconnues = tuple(cite for cite in cites if cite not in preuves.documents)
        self.dossier = Dossier(preuves, self.citations)
        self.calculs: list[RenvoiEcrit] = []

    def verdict(self) -> Verdict:
        lus = Reperage(self.texte, self.dossier)
        lecture = lus.lecture(self.figures)
        self._justifier(lecture)
        constats = lus.constats
        for (debut, fin), renvoi in self.renvois.items():
            if renvoi.valeur is None and debut < fin:
                # Whatever digits such a cell holds, it stands as one quotation.
                constats = [c for c in constats if not debut <= c[0] < c[1] <= fin]
                constats.append((debut, fin, renvoi.cellules[0]))
        classable = all(r.genre != "quotient" for r in (*self.renvois.values(), *self.calculs))
        constats += ((*lieu, None) for lieu in affirmations_fausses(lecture, classable=classable))
        if (oui := mots.OUI_OU_NON.match(self.texte.net)) and self.dossier.preuves.questions:
            question = Reperage(TexteLu(self.dossier.preuves.questions[-1]), self.dossier)
            if bool(oui["oui"]) not in reponses_permises(question.lecture([])):
                constats.append((*oui.span(), None))
        for nombre in lecture.figures:
            signe = bool(nombre.signe) and self.texte.net[nombre.debut - 1] == nombre.signe
            constats.append((nombre.debut - signe, nombre.fin, lecture.sources.get(nombre.debut)))
        chiffres, sans_preuve = [], []
        # Digits that the reader may see in another order prove nothing.
        fiable = not INVERSIONS.search(self.texte.brut)
        for debut, fin, source in sorted(constats, key=lambda constat: constat[0]):
            extrait = self.texte.extrait(debut, fin)
            if source and fiable:
                lieu = self.texte.vers_brut(debut, fin)
                chiffres.append(Chiffre._make((*lieu, extrait, *source)))
            else:
                sans_preuve.append(extrait)
        uniques = tuple(dict.fromkeys(sans_preuve))
        return Verdict((*chiffres,), uniques, self.citations, self.inconnues, (*self.calculs,))

    def _citations(self, preuves: Preuves) -> Iterator[str]:
        connus = {racines(identifiant): identifiant for identifiant in preuves.documents}
        for trouve in _CITATION.finditer(self.texte.net):
            self.texte.cacher(*trouve.span())
            yield connus.get(racines(trouve[0])) or self.texte.extrait(*trouve.span())

    def _justifier(self, lecture: Lecture) -> None:
        """Cells come first, then what is worked out from them, then what is built on that."""
        lecture.egales = {nombre.debut: self._egales(nombre) for nombre in lecture.figures}
        for chercher in (self._cellule, self._autre_source, self._autre_source):
            for nombre in lecture.figures:
                if nombre.debut not in lecture.sources and (source := chercher(lecture, nombre)):
                    lecture.sources[nombre.debut] = source

    def _egales(self, nombre: NombreEcrit) -> list[Cellule]:
        if not (renvoi := self.inseres.get(nombre.debut)):
            return [*cellules_egales(nombre, self.dossier.recents)]
        # One reference may speak for the rows that tie with it.
        sienne = self.dossier.cellule(renvoi.cellules[0])
        egales = [*cellules_egales(nombre, [sienne[0].tableau])]
        juste = sienne in egales and not renvoi.calcul and _intact(nombre, renvoi)
        return [sienne, *(c for c in egales if c[0] is sienne[0])] if juste else []

    def _cellule(self, lecture: Lecture, nombre: NombreEcrit) -> Justification | None:
        anciens = [] if nombre.debut in self.inseres else self.dossier.anciens
        for colonne, ligne in chain(lecture.egales[nombre.debut], cellules_egales(nombre, anciens)):
            if self._bien_dite(lecture, nombre, lire(colonne, ligne)):
                lecture.cellules[nombre.debut] = colonne, ligne
                return colonne.source(ligne)
        return None

    def _autre_source(self, lecture: Lecture, nombre: NombreEcrit) -> Justification | None:
        if renvoi := self.inseres.get(nombre.debut):
            cellules = tuple(map(self.dossier.cellule, renvoi.cellules))
            valeur = Valeur(renvoi.valeur or 0, renvoi.unite, cellules, renvoi.genre)
            juste = renvoi.calcul and _intact(nombre, renvoi) and _unite_juste(nombre, valeur)
            juste = juste and self._bien_dite(lecture, nombre, valeur)
            return renvoi.cellules[0]._replace(origine="calcul") if juste else None
        if source := rappels.justifier(lecture, nombre):
            return source
        for calcul, valeur in recalculer(lecture, nombre):
            if self._bien_dite(lecture, nombre, valeur):
                debut, fin = self.texte.vers_brut(nombre.debut, nombre.fin)
                lecture.calculs.append((calcul, valeur))
                self.calculs.append(valeur.renvoi(calcul)._replace(debut=debut, fin=fin))
                return self.calculs[-1].cellules[0]._replace(origine="calcul")
        return None

    def _bien_dite(self, lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
        """The one test of the words around a figure, be it typed or a reference, a cell or not."""
        return not (
            mal_attribuee(lecture, nombre, valeur)
            or a_contresens(lecture, nombre, valeur, tape=nombre.debut not in self.inseres)
            or mal_nommee(lecture, nombre, valeur)
        )


def _intact(nombre: NombreEcrit, renvoi: RenvoiEcrit) -> bool:
    """False for a reference that the model gave more digits, or a scale."""
    net = nombre.texte.net
    colle = net[: nombre.debut][-1:].isdigit() or net[nombre.fin :][:1].isdigit()
    return not colle and (nombre.echelle == 1 or renvoi.unite.startswith(("k", "M")))


def _unite_juste(nombre: NombreEcrit, valeur: Valeur) -> bool:
    """The one that the model typed beside a computed reference."""
    colonne = valeur.cellules[0][0]
    if nombre.unite == "monnaie":
        montant = not colonne.decompte and valeur.unite == colonne.unite
        return montant and meme_unite(nombre, colonne)
    return (nombre.unite in ("%", "points")) == (valeur.unite in ("%", "points"))

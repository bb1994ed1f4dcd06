"""Reads an answer pass by pass. Each hides what it has accounted for from the next."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from data.catalogue.mots import racine
from garde_fous.reponse import rappels
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.affirmations import affirmations_fausses
from garde_fous.reponse.appellation import mal_nommee
from garde_fous.reponse.attribution import mal_attribuee
from garde_fous.reponse.calculs import Cellule, Valeur, lire
from garde_fous.reponse.calendrier import source_de_date
from garde_fous.reponse.dates import Date, Intervalle, lire_dates
from garde_fous.reponse.direction import a_contresens
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.faits import recalculer
from garde_fous.reponse.mentions import annee
from garde_fous.reponse.mesures import cellules_egales, meme_unite
from garde_fous.reponse.nombres import NombreEcrit, lire_nombres, nombre_insere
from garde_fous.reponse.phrase import Lecture, Repere
from garde_fous.reponse.texte import INVERSIONS, MOT, TexteLu, racines
from garde_fous.reponse.verdict import Chiffre, Justification, Preuves, RenvoiEcrit, Verdict

_CITATION = re.compile(r"\bfaq[- ]?\d+|\bdef-\w+")
# The number of a list item, of a heading or of a table's row.
_PUCE = re.compile(
    r"^[ \t#>-]*(\d{1,2})(?:[.)°/]| -)(?= )|^ *\| *(\d{1,2}) *\||[:;,.] \(?(\d)\) ", re.MULTILINE
)
_MOTS_D_UN_LIBELLE = 12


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
        self.citations = [cite for cite in cites if cite in preuves.documents]
        self.inconnues = [cite for cite in cites if cite not in preuves.documents]
        self.dossier = Dossier(preuves, self.citations)
        cellules = (cellule for tableau in self.dossier.recents for cellule in tableau.periodes)
        self.jours = [(periode, source) for periode, source in cellules if periode.jours == 1]
        self.reperes: list[Repere] = []
        self.calculs: list[RenvoiEcrit] = []
        self.constats: list[tuple[int, int, Justification | None]] = []

    def verdict(self) -> Verdict:
        self._cacher_les_puces()
        self._lire_libelles()
        self._lire_dates_relatives()
        for trouvee in lire_dates(self.texte, en_jours=bool(self.jours)):
            self._lire_date(trouvee)
        lecteurs = (self._lire_annee, self._lire_jour, rappels.tournure, self._lire_id)
        self.figures += [n for n in lire_nombres(self.texte) if not any(f(n) for f in lecteurs)]
        lecture = Lecture(self.texte, self.dossier, self.reperes, self.figures)
        self._justifier(lecture)
        self._accepter_les_libelles_inseres()
        classable = all(r.genre != "quotient" for r in (*self.renvois.values(), *self.calculs))
        for passage in affirmations_fausses(lecture, classable=classable):
            self._noter(*passage, None)
        for nombre in lecture.figures:
            signe = bool(nombre.signe) and self.texte.net[nombre.debut - 1] == nombre.signe
            self._noter(nombre.debut - signe, nombre.fin, lecture.sources.get(nombre.debut))
        chiffres, sans_preuve = [], []
        # Digits that the reader may see in another order prove nothing.
        fiable = not INVERSIONS.search(self.texte.brut)
        for debut, fin, source in sorted(self.constats, key=lambda constat: constat[0]):
            extrait = self.texte.extrait(debut, fin)
            if source and fiable:
                chiffres.append(
                    Chiffre._make((*self.texte.vers_brut(debut, fin), extrait, *source))
                )
            else:
                sans_preuve.append(extrait)
        return Verdict(
            tuple(chiffres),
            tuple(dict.fromkeys(sans_preuve)),
            tuple(self.citations),
            tuple(self.inconnues),
            tuple(self.calculs),
        )

    def _noter(self, debut: int, fin: int, source: Justification | None) -> None:
        self.constats.append((debut, fin, source))

    def _citations(self, preuves: Preuves) -> Iterator[str]:
        connus = {racines(identifiant): identifiant for identifiant in preuves.documents}
        for trouve in _CITATION.finditer(self.texte.net):
            self.texte.cacher(*trouve.span())
            yield connus.get(racines(trouve[0])) or self.texte.extrait(*trouve.span())

    def _cacher_les_puces(self) -> None:
        attendus = {1}
        for trouve in _PUCE.finditer(self.texte.reste):
            groupe = trouve.lastindex or 0
            if (numero := int(trouve[groupe])) in attendus:
                attendus.add(numero + 1)
                self.texte.cacher(*trouve.span(groupe))

    def _lire_libelles(self) -> None:
        """Finds the stored texts that the answer names, the longest first."""
        libelles = self.dossier.autres_noms | {termes: termes for termes in self.dossier.libelles}
        premiers = {termes[0] for termes in libelles if termes}
        trouves = list(MOT.finditer(self.texte.reste))
        termes = tuple(racine(trouve[0]) for trouve in trouves)
        libre, net = 0, self.texte.net
        for rang, terme in enumerate(termes):
            if rang < libre or terme not in premiers:
                continue
            for suivant in range(min(len(termes), rang + _MOTS_D_UN_LIBELLE), rang, -1):
                dit = termes[rang:suivant]
                debut, fin = trouves[rang].start(), trouves[suivant - 1].end()
                # A stored text may hold a full stop; a synonym does not.
                if dit in libelles and (libelles[dit] == dit or "." not in net[debut:fin]):
                    self._lire_libelle(debut, fin, libelles[dit])
                    libre = suivant
                    break

    def _lire_libelle(self, debut: int, fin: int, termes: tuple[str, ...]) -> None:
        ecrit = "".join(termes)
        libelles = self.dossier.libelles[termes]
        # Digits alone are a name only with their punctuation, as in the title `"40"`.
        entoure = self.texte.extrait(max(debut - 1, 0), min(fin + 1, len(self.texte.net)))
        titre = any(not (v := libelle.valeur).isdigit() and v in entoure for libelle in libelles)
        if (ecrit.isdigit() and not titre) or (ecrit.isalpha() and len(ecrit) < 3):
            return
        axes = {libelle.axe for libelle in libelles if libelle.axe}
        self.reperes += [Repere(debut, fin, axe, termes) for axe in axes]
        if source := next((libelle.source for libelle in libelles if libelle.source), None):
            self.texte.cacher(debut, fin)
            if not ecrit.isalpha():
                self._noter(debut, fin, source)

    def _accepter_les_libelles_inseres(self) -> None:
        """Whatever digits such a cell holds, it stands as one quotation."""
        for (debut, fin), renvoi in self.renvois.items():
            if renvoi.valeur is None and debut < fin:
                self.constats = [c for c in self.constats if not debut <= c[0] < c[1] <= fin]
                self._noter(debut, fin, renvoi.cellules[0])

    def _lire_dates_relatives(self) -> None:
        """`l'an dernier` labels a figure as its year would, where results tell years apart."""
        an = self.dossier.aujourdhui.year
        annees = {periode.premier.year for t in self.dossier.recents for periode, _ in t.periodes}
        for dite in (
            mots.ANNEE_RELATIVE.finditer(self.texte.reste) if {an, an - 1} <= annees else ()
        ):
            periode = Intervalle.des_mois(an - bool(dite["passee"]))
            self.reperes.append(Repere.dans_le_temps(*dite.span(), (periode,)))

    def _lire_date(self, trouvee: Date) -> None:
        if trouvee.lectures:
            self.reperes.append(Repere.dans_le_temps(trouvee.debut, trouvee.fin, trouvee.lectures))
        if trouvee.chiffree:
            source = source_de_date(trouvee, self.dossier)
            self._noter(trouvee.debut, trouvee.fin, source)

    def _lire_annee(self, nombre: NombreEcrit) -> bool:
        if not (periode := annee(nombre)):
            return False
        trouvee = Date(nombre.debut, nombre.fin, (periode,), chiffree=True)
        if connue := source_de_date(trouvee, self.dossier):
            self.reperes.append(Repere.dans_le_temps(nombre.debut, nombre.fin, (periode,)))
            self._noter(nombre.debut, nombre.fin, connue)
        return bool(connue)

    def _lire_jour(self, nombre: NombreEcrit) -> bool:
        """`le 27`, when the result holds a single day with that number."""
        annonce = mots.AVANT_UN_JOUR.search(nombre.avant) and mots.APRES_UN_JOUR.match(nombre.apres)
        if not annonce or nombre.en_lettres or nombre.unite not in ("", "rang"):
            return False
        jours = {jour: source for jour, source in self.jours if jour.premier.day == nombre.valeur}
        if len(jours) != 1:
            return False
        self.reperes.append(Repere.dans_le_temps(nombre.debut, nombre.fin, tuple(jours)))
        self._noter(nombre.debut, nombre.fin, *jours.values())
        return True

    def _lire_id(self, nombre: NombreEcrit) -> bool:
        """`client 168` labels a row, as a name would."""
        if not nombre.nu or nombre.en_lettres:
            return False
        precedent = set(racines(nombre.avant)[-1:]) if nombre.avant[-2:-1].isalpha() else set()
        for tableau in self.dossier.recents:
            for colonne in tableau.du_genre("identifiant"):
                noms = colonne.mots.union(*map(racines, tableau.execution.tables))
                if not (precedent & noms or mots.IDENTIFIANT_AVANT.search(nombre.avant)):
                    continue
                for ligne, valeur in colonne.nombres.items():
                    if nombre.vaut(valeur):
                        termes = racines(str(colonne.cellules[ligne]))
                        axe = colonne.nom.lower()
                        self.reperes.append(Repere(nombre.debut, nombre.fin, axe, termes))
                        self._noter(nombre.debut, nombre.fin, colonne.source(ligne))
                        return True
        return False

    def _justifier(self, lecture: Lecture) -> None:
        """Cells come first: arithmetic and marks are judged by the cells that the answer tells."""
        lecture.egales = {nombre.debut: self._egales(nombre) for nombre in lecture.figures}
        for chercher in (self._cellule, self._autre_source):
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
        return (
            meme_unite(nombre, colonne) and not colonne.decompte and valeur.unite == colonne.unite
        )
    return (nombre.unite in ("%", "points")) == (valeur.unite in ("%", "points"))

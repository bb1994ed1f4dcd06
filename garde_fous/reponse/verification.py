"""Reads an answer pass by pass. Each hides what it has accounted for from the next."""

import re
from collections.abc import Iterator, Sequence

from data.catalogue.mots import racine
from garde_fous.reponse import hors_mesures
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import TEMPS, PhraseDuNombre, Repere
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.calendrier import source_de_date
from garde_fous.reponse.classement import ordres_contredits
from garde_fous.reponse.dates import Date, lire_dates
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee
from garde_fous.reponse.mesures import cellules_egales, meme_unite, sens_annonce
from garde_fous.reponse.methode import tournure
from garde_fous.reponse.nombres import NombreEcrit, lire_nombres, nombre_insere
from garde_fous.reponse.objectif import oui_ou_non_contredit
from garde_fous.reponse.recalcul import recalculer
from garde_fous.reponse.tendance import sens_contredits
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
        self.inseres: dict[int, tuple[NombreEcrit, RenvoiEcrit]] = {}
        for (debut, fin), renvoi in self.renvois.items():
            if renvoi.valeur is not None:
                nombre = nombre_insere(self.texte, debut, fin, renvoi.valeur)
                self.inseres[nombre.debut] = nombre, renvoi
                self.texte.cacher(min(debut, nombre.debut), max(fin, nombre.fin))
        cites = list(dict.fromkeys(self._citations(preuves)))
        self.citations = [cite for cite in cites if cite in preuves.documents]
        self.inconnues = [cite for cite in cites if cite not in preuves.documents]
        self.dossier = Dossier(preuves, self.citations)
        cellules = (cellule for tableau in self.dossier.recents for cellule in tableau.periodes)
        self.jours = [(periode, source) for periode, source in cellules if periode.jours == 1]
        self.reperes: list[Repere] = []
        self.sources: dict[int, Justification] = {}
        self.calculs: list[RenvoiEcrit] = []
        self.constats: list[tuple[int, int, Justification | None]] = []

    def verdict(self) -> Verdict:
        self._cacher_les_puces()
        self._lire_libelles()
        for trouvee in lire_dates(self.texte, en_jours=bool(self.jours)):
            self._lire_date(trouvee)
        self._lire_nombres()
        self._accepter_les_libelles_inseres()
        texte, dossier = self.texte, self.dossier
        fautes = [*sens_contredits(texte, self.reperes, dossier, self.sources)]
        fautes += oui_ou_non_contredit(texte, dossier)
        # A ranking by a ratio of cells is one that no column shows.
        if not any("/" in renvoi.calcul for renvoi in (*self.renvois.values(), *self.calculs)):
            fautes += ordres_contredits(texte, self.reperes, dossier.recents, self.sources)
        for passage in fautes:
            self._noter(*passage, None)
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
        if source:
            self.sources[debut] = source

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

    def _lire_date(self, trouvee: Date) -> None:
        if trouvee.lectures:
            self.reperes.append(Repere(trouvee.debut, trouvee.fin, TEMPS, (), trouvee.lectures))
        if trouvee.chiffree:
            source = source_de_date(trouvee, self.texte, self.dossier)
            self._noter(trouvee.debut, trouvee.fin, source)

    def _lire_nombres(self) -> None:
        figures = [
            nombre
            for nombre in lire_nombres(self.texte)
            if not (self._lire_annee(nombre) or self._lire_jour(nombre))
            and not (self._anodin(nombre) or self._lire_id(nombre))
        ]
        figures += (nombre for nombre, _ in self.inseres.values())
        figures.sort(key=lambda nombre: nombre.debut)
        self.reperes.sort()
        phrases = [
            PhraseDuNombre(nombre, self.reperes, figures, self.sources, self.dossier.recents)
            for nombre in figures
        ]
        # Bounds come last: whether one is new depends on the cells that the answer tells.
        for phrase in sorted(phrases, key=lambda p: p.nombre.nuance in ("plus", "moins")):
            if source := self._source(phrase):
                self.sources[phrase.nombre.debut] = source
        for phrase in phrases:
            if phrase.nombre.debut not in self.sources.keys() | self.inseres.keys():
                self._recalculer(phrase)
        for nombre in figures:
            signe = bool(nombre.signe) and self.texte.net[nombre.debut - 1] == nombre.signe
            self._noter(nombre.debut - signe, nombre.fin, self.sources.get(nombre.debut))

    def _recalculer(self, phrase: PhraseDuNombre) -> None:
        nombre = phrase.nombre
        for renvoi in recalculer(phrase, self.dossier):
            if not phrase.contredit_calcul(renvoi, [*map(self.dossier.cellule, renvoi.cellules)]):
                debut, fin = self.texte.vers_brut(nombre.debut, nombre.fin)
                self.calculs.append(renvoi._replace(debut=debut, fin=fin))
                self.sources[nombre.debut] = renvoi.cellules[0]._replace(origine="calcul")
                return

    def _anodin(self, nombre: NombreEcrit) -> bool:
        """Numbers that speak of the query or of the sentence, not of the data."""
        derniers = self.dossier.tableaux[:1]
        if nombre.code == "seul":
            # `un seul client` is a figure when it is the answer to a count.
            reponse = not self.texte.bornes_de_phrase(nombre.debut)[0]
            return not (reponse and any(tableau.requete.ligne_unique for tableau in derniers))
        return tournure(nombre, derniers)

    def _lire_annee(self, nombre: NombreEcrit) -> bool:
        if not (periode := annee(nombre)):
            return False
        trouvee = Date(nombre.debut, nombre.fin, (periode,), chiffree=True)
        if connue := source_de_date(trouvee, self.texte, self.dossier):
            self.reperes.append(Repere(nombre.debut, nombre.fin, TEMPS, (), (periode,)))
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
        self.reperes.append(Repere(nombre.debut, nombre.fin, TEMPS, (), tuple(jours)))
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
                for ligne, valeur in colonne.nombres:
                    if nombre.vaut(valeur):
                        termes = racines(str(colonne.cellules[ligne]))
                        axe = colonne.nom.lower()
                        self.reperes.append(Repere(nombre.debut, nombre.fin, axe, termes))
                        self._noter(nombre.debut, nombre.fin, colonne.source(ligne))
                        return True
        return False

    def _source(self, phrase: PhraseDuNombre) -> Justification | None:
        nombre = phrase.nombre
        if nombre.debut in self.inseres:
            return self._source_inseree(phrase, self.inseres[nombre.debut][1])
        if nombre.code and nombre.code != "seul":
            return hors_mesures.source_de_code(nombre, self.dossier)
        borne = nombre.nuance in ("plus", "moins")
        # A bound that is claimed of all the rows is not proved by one of them.
        de_tous = borne and not nombre.en_fourchette and mots.TOUS.search(nombre.avant)
        for colonne, ligne in () if de_tous else cellules_egales(nombre, self.dossier.tableaux):
            if not phrase.contredit(colonne, ligne):
                return colonne.source(ligne)
        return hors_mesures.justifier(phrase, self.dossier)

    def _source_inseree(self, phrase: PhraseDuNombre, renvoi: RenvoiEcrit) -> Justification | None:
        """Its value is right. Its unit, direction and label, which the model typed, may not be."""
        nombre, source = phrase.nombre, renvoi.cellules[0]
        cellules = [self.dossier.cellule(cellule) for cellule in renvoi.cellules]
        colonne = cellules[0][0]
        net = self.texte.net
        colle = net[: nombre.debut][-1:].isdigit() or net[nombre.fin :][:1].isdigit()
        if (nombre.echelle > 1 and not colonne.unite.startswith(("k", "M"))) or colle:
            return None
        if not renvoi.calcul:
            egales = [c for c in cellules_egales(nombre, [colonne.tableau]) if c[0] is colonne]
            # One reference may speak for the rows that tie with it.
            juste = cellules[0] in egales and not all(phrase.contredit(*c) for c in egales)
            return source if juste else None
        if nombre.unite == "monnaie":
            unite = meme_unite(nombre, colonne) and not colonne.decompte
            unite &= renvoi.unite == colonne.unite
        else:
            unite = (nombre.unite in ("%", "points")) == (renvoi.unite in ("%", "points"))
        if (
            not unite
            or _a_contresens(phrase, renvoi, cellules)
            or phrase.contredit_calcul(renvoi, cellules)
        ):
            return None
        return source._replace(origine="calcul")


def _a_contresens(phrase: PhraseDuNombre, renvoi: RenvoiEcrit, cellules: list[Cellule]) -> bool:
    """A rise told as a fall, or `de plus` said of the smaller."""
    nombre = phrase.nombre
    annonce = sens_annonce(nombre) or nombre.signe.strip("-")
    if annonce and renvoi.sens and (annonce != renvoi.sens or annonce + nombre.signe == "+-"):
        return True
    if not (phrase.comparaison and renvoi.ecart and renvoi.valeur and len(cellules) == 2):
        return False
    reference = phrase.reference(*cellules)
    devant = (renvoi.valeur > 0) == (reference == cellules[1])
    return bool(reference) and devant != (phrase.comparaison == "+")

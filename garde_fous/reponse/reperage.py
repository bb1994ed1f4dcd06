"""Finds what labels an answer's figures: stored texts, dates and ids. The rest are its figures."""

import re

from data.catalogue.mots import racine
from garde_fous.reponse import rappels
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dates import Date, Intervalle, lire_dates
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee
from garde_fous.reponse.mesures import cellules_egales, meme_unite
from garde_fous.reponse.nombres import NombreEcrit, lire_nombres
from garde_fous.reponse.phrase import Lecture, Repere
from garde_fous.reponse.texte import MOT, TexteLu, racines
from garde_fous.reponse.verdict import Justification

# The number of a list item, of a heading or of a table's row.
_PUCE = re.compile(
    r"^[ \t#>-]*(\d{1,2})(?:[.)°/]| -)(?= )|^ *\| *(\d{1,2}) *\||[:;,.] \(?(\d)\) ", re.MULTILINE
)
_MOTS_D_UN_LIBELLE = 12


class Reperage:
    """Each pass hides what it has accounted for from the next."""

    def __init__(self, texte: TexteLu, dossier: Dossier) -> None:
        self.texte, self.dossier = texte, dossier
        self.reperes: list[Repere] = []
        # The passages that need evidence, each with what it has.
        self.constats: list[tuple[int, int, Justification | None]] = []
        self.jours = [(p, s) for t in dossier.recents for p, s in t.periodes if p.jours == 1]
        self._cacher_les_puces()
        self._lire_libelles()
        self._lire_dates_relatives()
        for trouvee in lire_dates(texte, en_jours=bool(self.jours)):
            self._lire_date(trouvee)
        lecteurs = (self._lire_annee, self._lire_jour, rappels.tournure, self._lire_id)
        self.figures = [n for n in lire_nombres(texte) if not any(lit(n) for lit in lecteurs)]

    def lecture(self, inserees: list[NombreEcrit]) -> Lecture:
        return Lecture(self.texte, self.dossier, self.reperes, inserees + self.figures)

    def _cacher_les_puces(self) -> None:
        attendus = {1}
        for trouve in _PUCE.finditer(self.texte.reste):
            groupe = trouve.lastindex or 0
            if (numero := int(trouve[groupe])) in attendus:
                attendus.add(numero + 1)
                self.texte.cacher(*trouve.span(groupe))

    def _lire_libelles(self) -> None:
        """Finds the stored texts that the answer names, the longest first."""
        entiers = self.dossier.autres_noms | {termes: termes for termes in self.dossier.libelles}
        libelles = self.dossier.noms_courts | entiers
        premiers = {termes[0] for termes in libelles if termes}
        trouves = list(MOT.finditer(self.texte.reste))
        termes = tuple(racine(trouve[0]) for trouve in trouves)
        libre = 0
        for rang, terme in enumerate(termes):
            if rang < libre or terme not in premiers:
                continue
            for suivant in range(min(len(termes), rang + _MOTS_D_UN_LIBELLE), rang, -1):
                dit = termes[rang:suivant]
                debut, fin = trouves[rang].start(), trouves[suivant - 1].end()
                ecrit = self.texte.extrait(debut, fin)
                # A stored text may hold a full stop or a colon; a synonym does not.
                lu = libelles.get(dit) == dit or (dit in libelles and {*".:"}.isdisjoint(ecrit))
                if lu and (dit in entiers or ecrit.istitle()):
                    self._lire_libelle(debut, fin, libelles[dit])
                    libre = suivant
                    break

    def _lire_libelle(self, debut: int, fin: int, termes: tuple[str, ...]) -> None:
        ecrit = "".join(termes)
        libelles = self.dossier.libelles[termes]
        # Digits alone are a name only with their punctuation, as in the title `"40"`.
        entoure = self.texte.extrait(max(debut - 1, 0), min(fin + 1, len(self.texte.net)))
        titre = any(not (v := libelle.valeur).isdigit() and v in entoure for libelle in libelles)
        banal = fin - debut < (2 if self.texte.extrait(debut, fin).isupper() else 3)
        if (ecrit.isdigit() and not titre) or (ecrit.isalpha() and banal):
            return
        axes = {libelle.axe for libelle in libelles if libelle.axe}
        self.reperes += [Repere(debut, fin, axe, termes) for axe in axes]
        if source := next((libelle.source for libelle in libelles if libelle.source), None):
            self.texte.cacher(debut, fin)
            if not ecrit.isalpha():
                self.constats.append((debut, fin, source))

    def _lire_dates_relatives(self) -> None:
        """`l'an dernier` labels a figure as its year would, where results tell years apart."""
        an = self.dossier.aujourdhui.year
        annees = {periode.premier.year for t in self.dossier.recents for periode, _ in t.periodes}
        dites = mots.ANNEE_RELATIVE.finditer(self.texte.reste) if {an, an - 1} <= annees else ()
        for dite in dites:
            periode = Intervalle.des_mois(an - bool(dite["passee"]))
            self.reperes.append(Repere.dans_le_temps(*dite.span(), (periode,)))

    def _lire_date(self, trouvee: Date) -> None:
        if trouvee.lectures:
            self.reperes.append(Repere.dans_le_temps(trouvee.debut, trouvee.fin, trouvee.lectures))
        if trouvee.chiffree and not rappels.propose(self.texte, trouvee.debut):
            source = self.dossier.source_de_date(trouvee.lectures)
            self.constats.append((trouvee.debut, trouvee.fin, source))

    def _lire_annee(self, nombre: NombreEcrit) -> bool:
        periode = annee(nombre)
        source = periode and self.dossier.source_de_date((periode,))
        if periode and source:
            self._noter(Repere.dans_le_temps(nombre.debut, nombre.fin, (periode,)), source)
        return bool(source)

    def _lire_jour(self, nombre: NombreEcrit) -> bool:
        """`le 27`, when the result holds a single day with that number."""
        annonce = mots.AVANT_UN_JOUR.search(nombre.avant) and mots.APRES_UN_JOUR.match(nombre.apres)
        filtres = (t for t in self.dossier.recents if self.jours and annonce)
        voulus = [(j, t.source("requete")) for t in filtres for j in t.requete.filtres.periodes]
        connus = (connu for connu in voulus + self.jours if connu[0].jours == 1)
        jours = {jour: source for jour, source in connus if jour.premier.day == nombre.valeur}
        if lu := bool(annonce) and len(jours) == 1 and nombre.unite in ("", "rang"):
            self._noter(Repere.dans_le_temps(nombre.debut, nombre.fin, (*jours,)), *jours.values())
        return lu

    def _lire_id(self, nombre: NombreEcrit) -> bool:
        """`client 168` labels a row, as a name would; so does the `4` of `4-star`."""
        precedent = set(racines(nombre.avant)[-1:]) if nombre.avant[-2:-1].isalpha() else set()
        numero, compte = mots.IDENTIFIANT_AVANT.search(nombre.avant), nombre.pluriel
        colonnes = (c for t in self.dossier.recents for c in t.du_genre("identifiant"))
        for colonne in () if nombre.en_lettres else colonnes:
            noms = colonne.mots.union(*map(racines, colonne.tableau.execution.tables))
            annonce = nombre.nu and (precedent & noms or numero)
            mesures = cellules_egales(nombre, [colonne.tableau])
            libre = colonne.palier and not (nombre.palmares or compte or any(mesures))
            palier = libre or (colonne.palier and nombre.mot_suivant in colonne.mots)
            for ligne, valeur in colonne.nombres.items() if palier or annonce else ():
                if nombre.vaut(valeur) and meme_unite(nombre, colonne):
                    nom = colonne.nom.lower(), racines(colonne.libelles[ligne])
                    self._noter(Repere(nombre.debut, nombre.fin, *nom), colonne.source(ligne))
                    return True
        return False

    def _noter(self, repere: Repere, source: Justification) -> None:
        self.reperes.append(repere)
        self.constats.append((repere.debut, repere.fin, source))

"""A query's result as evidence: which cells are measures, which are labels, ids or dates."""

import re
from collections.abc import Collection, Set
from functools import cached_property, lru_cache
from typing import Any, Literal

from data.catalogue.lexique import concepts_de, natures_de
from data.texte import libelle
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dates import SANS_ANNEE, Intervalle, periode_de
from garde_fous.reponse.filtres import Conditions, lire_filtres
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.requete import lire_requete
from garde_fous.reponse.texte import racines
from garde_fous.reponse.unites import UniteDeMesure, devises_dans, unite_de_mesure, unite_du_nom
from garde_fous.reponse.verdict import Justification, Origine, Preuves
from garde_fous.resultat import LIGNES_VUES

Genre = Literal["mesure", "identifiant", "temps", "texte"]

_IDENTIFIANTS = set(racines("id identifiant code ref reference numero"))
_VARIATIONS = set(racines("evolution evol variation var croissance growth change progression yoy"))
_ANNEES = set(racines("an annee year yr exercice millesime"))
_PARTS = {"mois month": 1, "trimestre quarter": 3, "semestre half": 6}
_MOIS_PAR_PART = {mot: duree for noms, duree in _PARTS.items() for mot in racines(noms)}
_CHIFFRE = re.compile(r"\d")
_MAINTENANT = re.compile(r"'now'|\b(?:now|today)\(\)|\bcurrent_(?:date|timestamp)\b", re.IGNORECASE)
_libelle = lru_cache(maxsize=2048)(libelle)
_dater = lru_cache(maxsize=2048)(_MAINTENANT.sub)
# Added to data by honest formulas: a day count, a quarter, a growth rate.
_AJOUTS_USUELS = (1, 2, 100)


class ResultatLu:
    def __init__(self, rang: int, preuves: Preuves, admis: Collection[float]) -> None:
        """`admis` are the numbers that a formula may add to data."""
        self.rang, self.preuves, self.admis = rang, preuves, admis
        self.execution = execution = preuves.executions[rang]
        resultat = execution.resultat
        self.lignes = dict(enumerate(resultat["lignes"][:LIGNES_VUES]))
        self.total = len(resultat["lignes"])
        noms = tuple(resultat["colonnes"])
        datee = _dater(f"'{preuves.aujourdhui}'", execution.requete)
        self.requete = lire_requete(datee, execution.dialecte, noms)
        self.coupe = resultat["tronque"] or self.total in self.requete.limites
        self.colonnes = [ColonneDuResultat(self, i, nom) for i, nom in enumerate(noms)]

    def source(self, origine: Origine) -> Justification:
        return Justification(origine, self.rang)

    def source_de_date(self, dite: Intervalle) -> Justification | None:
        filtres, requete = self.requete.filtres, self.source("requete")
        noms = (mentions(nom.replace("_", " ")) for nom in self.requete.noms_chiffres)
        ecrites = [*filtres.periodes, *(periode for nom in noms for periode in nom.periodes)]
        # The cell that is this very period comes first.
        connues = [cellule for cellule in self.periodes if cellule[0].jours == dite.jours]
        connues += [*((periode, requete) for periode in ecrites), *self.periodes]
        # A month may be known by its number, and its year from elsewhere.
        annee = any(connue.premier.year == dite.premier.year for connue, _ in connues)
        for connue, source in connues:
            if connue.soutient(dite) or (annee and not connue.datee and dite.borde(connue)):
                return source
        return requete if dite in filtres.lendemains else None

    def du_genre(self, genre: Genre) -> list["ColonneDuResultat"]:
        return [colonne for colonne in self.colonnes if colonne.genre == genre]

    @cached_property
    def mesures(self) -> list["ColonneDuResultat"]:
        return self.du_genre("mesure")

    @cached_property
    def axes(self) -> list["ColonneDuResultat"]:
        """The columns that name its rows."""
        return [colonne for colonne in self.colonnes if colonne.genre != "mesure"]

    @cached_property
    def operandes(self) -> set[float]:
        """What its formulas combine data with."""
        formules = (f for f in self.requete.formules if f.lit_les_donnees)
        return {n for f in formules for n in f.facteurs | f.diviseurs | f.ajouts}

    @cached_property
    def periodes(self) -> list[tuple[Intervalle, Justification]]:
        return [
            (periode, colonne.source(ligne))
            for colonne in self.du_genre("temps")
            for ligne, periode in colonne.periodes.items()
            if not periode.datee or not colonne.saisie(colonne.cellules[ligne])
        ]


class ColonneDuResultat:
    def __init__(self, tableau: ResultatLu, position: int, nom: str) -> None:
        self.tableau, self.position, self.nom = tableau, position, nom
        self.formule = tableau.requete.formules[position]
        # 1 if the query puts its highest value first, -1 its lowest, or else 0.
        self.tri = tableau.requete.tri.get(position, 0)
        self._periodes: dict[int, list[list[Intervalle]]] = {}
        lignes = tableau.lignes.items()
        self.cellules = {i: case for i, ligne in lignes if (case := ligne[position]) is not None}

    def source(self, ligne: int) -> Justification:
        return Justification("cellule", self.tableau.rang, ligne, self.position)

    @cached_property
    def mots(self) -> set[str]:
        return set(racines(_libelle(self.nom)))

    @cached_property
    def libelles(self) -> dict[int, str]:
        return {ligne: str(self.cellules.get(ligne)) for ligne in self.tableau.lignes}

    @cached_property
    def unite(self) -> str:
        preuves = self.tableau.preuves
        if connues := preuves.unites.get(self.tableau.rang):
            return connues[self.position]
        return preuves.conventions.unite(self.formule, self.nom)

    @cached_property
    def devises(self) -> Set[str]:
        """Those in which it may be told; with no unit, any that the source or the result names."""
        if self.unite not in ("", "%"):
            return devises_dans(self.unite) or {""}
        if nommees := devises_dans(" ".join([self.nom, *self.formule.colonnes_lues])):
            return nommees
        unites = self.tableau.preuves.conventions.unites
        if not (connues := devises_dans(" ".join(unites.values()))):
            return set()
        entiers = all(isinstance(valeur, int) for valeur in self.cellules.values())
        if entiers and unites.get(self.formule.signature) == "":
            return {""}  # A quantity.
        return connues | devises_dans(f"{self.tableau.execution.requete} {self.tableau.lignes}")

    @cached_property
    def unite_de_mesure(self) -> UniteDeMesure | None:
        """From the catalogue, from its name, or from that of the one column that it reads."""
        if self.unite:
            return unite_de_mesure(self.unite)
        lues = self.formule.colonnes_lues
        intacte = len(lues) == 1 and self.formule.intacte
        return next(filter(None, map(unite_du_nom, [self.nom, *(lues if intacte else ())])), None)

    @cached_property
    def rythme(self) -> str | None:
        """The period that its amounts are for, if a name gives it: `loyer_mensuel`."""
        lues = self.formule.colonnes_lues if self.formule.intacte else ()
        dit = mots.RYTHME.search(" ".join([self.nom.lower(), *sorted(lues)]))
        return dit.lastgroup if dit else None

    @property
    def decompte(self) -> bool:
        return self.formule.denombrement and self.formule.intacte

    @cached_property
    def sommable(self) -> bool:
        formule, exclues = self.formule, self.tableau.preuves.conventions.sans_somme
        seule = len(formule.colonnes_lues) == 1 and formule.colonnes_lues <= exclues
        # Nor does a level, from one date to the next.
        sens = concepts_de(self.nom) if len(self.mots) == 1 and not self.decompte else frozenset()
        if sens & {"effectif", "abonne"} or "niveaux" in natures_de(sens):
            seule |= len(set(map(self.periode, self.nombres))) > 1
        # Rates do not add up, unless they are the shares of one whole.
        tout = sum(self.nombres.values()) if formule.quotient else 0
        parts = len(self.nombres) > 2 and any(abs(tout / un - 1) < 0.002 for un in (1, 100))
        return parts or not (formule.sans_somme or formule.quotient or self.unite == "%" or seule)

    @cached_property
    def signee(self) -> bool:
        """Whether its values may stand on either side of zero."""
        variation = self.formule.difference or self.mots & _VARIATIONS
        return bool(variation) or any(valeur < 0 for valeur in self.nombres.values())

    def noms_de(self, ligne: int) -> dict[str, set[tuple[str, ...]]]:
        """By axis, the labels that are a cell's."""
        valeurs = self.tableau.requete.filtres.valeurs | self.filtres.valeurs
        # A proper noun is the subject of a sentence; a status may only be mentioned in it.
        propres = (axe for axe in valeurs if all(valeur[:1].isupper() for valeur in valeurs[axe]))
        gardees = {axe: set(map(racines, valeurs[axe])) for axe in propres}
        axes = [axe for axe in self.tableau.axes if axe.genre != "temps"]
        de_la_ligne = {racines(axe.libelles[ligne]) for axe in axes}
        return gardees | {axe.nom.lower(): de_la_ligne for axe in axes}

    def periodes_de(self, ligne: int) -> list[list[Intervalle]]:
        """When a cell stands. A label must meet one period of each list: a year, and a month."""
        if ligne in self._periodes:
            return self._periodes[ligne]
        axes = self.tableau.du_genre("temps")
        siennes = [axe.periodes[ligne] for axe in axes if ligne in axe.periodes]
        datees = [periode for periode in siennes if periode.datee]
        propre = not self.formule.quotient and self.filtres.etendue
        etendue = propre or self.tableau.requete.filtres.etendue
        if nommees := mentions(self.nom.replace("_", " ")).periodes:
            datees = [] if self.formule.difference else nommees
        elif etendue and not any(map(etendue.croise, datees)):
            # A date that the filter does not bound, such as a sign-up's, is only a detail.
            datees.append(etendue)
        elif any(axe.formule.agregat for axe in axes):
            # A first or last date is a finding about the row, not the time when it stands.
            datees = [*datees, etendue] if etendue else []
        sans_annee = [periode for periode in siennes if not periode.datee]
        return self._periodes.setdefault(ligne, [*filter(None, [datees, sans_annee])])

    def periode(self, ligne: int) -> Intervalle | None:
        """The finest of them."""
        return next((periodes[0] for periodes in self.periodes_de(ligne)[::-1]), None)

    def comparable(self, autre: "ColonneDuResultat") -> bool:
        """Whether both hold the same measure, as `ca_2025` and `ca_2026` do."""
        a, b = self.formule, autre.formule
        memes = (a.agregat, a.difference, a.quotient) == (b.agregat, b.difference, b.quotient)
        datees = self.tableau is not autre.tableau or self.periode(0) != autre.periode(0)
        return self is autre or (memes and datees and a.colonnes_lues == b.colonnes_lues)

    def precedentes(self, ligne: int) -> list[tuple["ColonneDuResultat", int]]:
        """The same measure, for the same labels, in each earlier period. The earliest is first."""
        tableau, periode = self.tableau, self.periode(ligne)
        libelles = tableau.du_genre("texte")
        periodes = {
            (colonne, i): avant
            for colonne in filter(self.comparable, tableau.mesures)
            for i in (colonne.cellules if tableau.du_genre("temps") else [ligne])
            if all(axe.libelles[i] == axe.libelles[ligne] for axe in libelles)
            if periode and (avant := colonne.periode(i)) and avant < periode
        }
        return sorted(periodes, key=periodes.__getitem__)

    @cached_property
    def genre(self) -> Genre:
        if self.periodes and len(self.periodes) * 2 > len(self.cellules):
            return "temps"
        if not all(isinstance(v, int | float) or _nombre_ecrit(v) for v in self.cellules.values()):
            return "texte"
        if self.formule.agregat or self.formule.facteurs:
            return "mesure"
        lus = [set(racines(_libelle(nom))) for nom in self.formule.colonnes_lues]
        nomme = any(termes & _IDENTIFIANTS for termes in (self.mots, *lus))
        textuel = all(isinstance(v, str) and v.isdigit() for v in self.cellules.values())
        return "identifiant" if nomme or textuel or self.palier else "mesure"

    @cached_property
    def palier(self) -> bool:
        """Whether it is the number that the rows are grouped by: stars, a deductible."""
        premiere, *autres = self.tableau.requete.formules
        groupee = autres and all(formule.agregat for formule in autres) and self.tableau.total > 1
        return bool(groupee) and self.formule is premiere and not premiere.agregat

    @cached_property
    def periodes(self) -> dict[int, Intervalle]:
        periodes = {}
        for ligne, valeur in self.cellules.items():
            if periode := self._periode(valeur):
                periodes[ligne] = periode
            elif not periodes and (ligne > 1 or not isinstance(valeur, str)):
                break
        return periodes

    def _periode(self, valeur: Any) -> Intervalle | None:
        if isinstance(valeur, str) and not (valeur.isdecimal() and len(valeur) <= 2):
            return periode_de(valeur)
        if self.formule.denombrement or not isinstance(valeur, int | float | str):
            return None
        if self.mots & _ANNEES and not self.formule.quotient and float(valeur).is_integer():
            return periode_de(str(int(valeur)))
        duree = next(filter(None, map(_MOIS_PAR_PART.get, self.mots)), 0)
        if duree and not self.formule.agregat and float(valeur) in range(1, 12 // duree + 1):
            return Intervalle.des_mois(SANS_ANNEE, (int(valeur) - 1) * duree + 1, duree)
        return None

    @cached_property
    def filtres(self) -> Conditions:
        """The conditions inside its own formula."""
        return lire_filtres(self.formule.conditions)

    @cached_property
    def nombres(self) -> dict[int, float]:
        """The cells that came from the data, by row."""
        formule, requete = self.formule, self.tableau.requete
        usuels = (*_AJOUTS_USUELS, *self.tableau.admis)
        if not formule.lit_les_donnees or any(n > 1 and n not in usuels for n in formule.ajouts):
            return {}
        tapes = self._nombres_tapes | formule.ajouts | formule.facteurs
        tapes -= {0, 1, 100} if formule.conditions or formule.quotient else {0, 1}
        if not self.nom.isidentifier():
            # An engine names a column after its formula.
            tapes |= {n.valeur for n in mentions(self.nom).nombres if n.valeur > 100}
        if self.tableau.total == 1 and self.genre == "mesure":
            # `COUNT(*) … WHERE id <= 318` only hands the threshold back.
            seuils = requete.limites.union(seuil for _, seuil in requete.filtres.seuils)
            tapes |= {seuil for seuil in seuils if seuil > 12}
        return {
            ligne: nombre
            for ligne, valeur in self.cellules.items()
            if not isinstance(valeur, bool)
            for nombre in ([valeur] if isinstance(valeur, int | float) else _nombre_ecrit(valeur))
            if abs(nombre) not in tapes
        }

    @cached_property
    def _nombres_tapes(self) -> set[float]:
        textes = (texte for texte in self.formule.textes if not texte.startswith("%"))
        ecrits = {n.valeur for texte in textes for n in mentions(texte).nombres}
        arrondis = {round(n, d) for n in self.formule.constantes if n > 12 for d in (0, 1, 2)}
        return self.formule.constantes | arrondis | ecrits

    def saisie(self, valeur: Any) -> bool:
        """Whether a text or a date was typed in the query, figures included.

        `'100 à 500 €'` is not, when the CASE that gives it tests those very numbers.
        """
        formule = self.formule
        if self.genre == "temps":
            return str(valeur) in formule.textes or valeur in formule.constantes
        if formule.lit_les_donnees and not formule.textes and not formule.constantes:
            return False
        ecrits = {nombre.valeur for nombre in mentions(str(valeur)).nombres}
        if not formule.lit_les_donnees:
            return bool(ecrits or _CHIFFRE.search(str(valeur)))
        bornes = {seuil + ecart for _, seuil in self.filtres.seuils for ecart in (-1, 0, 1)}
        return bool(ecrits & self._nombres_tapes - bornes - {0})


def _nombre_ecrit(valeur: Any) -> list[float]:
    """The value of a text that is a number and nothing else, such as `1 234,50 €`."""
    if not isinstance(valeur, str) or len(valeur) > 32 or not _CHIFFRE.search(valeur[:3]):
        return []
    texte, _, nombres = mentions(valeur.strip())
    seuls = (n for n in nombres if n.debut <= 1 and n.fin == len(texte.net) and not n.code)
    # `1.234`, as an engine writes it, is the smaller of its readings.
    return [-lue if n.signe == "-" else lue for n in seuls for lue, _ in n.lectures[-1:]]

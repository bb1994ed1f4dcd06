"""A result in sentences. Each figure is written from its cell, and keeps the way back to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from string import Formatter

from agent.indicateurs import calendrier
from agent.indicateurs.calcul import Calcul
from agent.indicateurs.demande import CUMUL, ECART, VARIATION, Periode
from agent.indicateurs.enonce import dire_la_portee, dire_le_seuil, mesures_de
from agent.indicateurs.faces import Face, periodes_comparees
from agent.indicateurs.libelles import Libelles, majuscule
from agent.indicateurs.plan import Plan
from agent.resultats.colonnes import ecrire_cellule
from data.formats import formater_nombre
from data.langue import _, ngettext

_CITEES = 3
_LISTEES = 8
_SIGNES_PAR_LIBELLE = 80


@dataclass(frozen=True)
class Cellule:
    """At `debut:fin` of a text."""

    debut: int
    fin: int
    ligne: int
    colonne: int
    # It is in the grand total, and not in the result itself.
    totale: bool = False


@dataclass
class Redige:
    texte: str = ""
    cellules: list[Cellule] = field(default_factory=list)

    def __add__(self, suite: "Redige | str") -> "Redige":
        suite = suite if isinstance(suite, Redige) else Redige(suite)
        pas = len(self.texte)
        decalees = [replace(c, debut=c.debut + pas, fin=c.fin + pas) for c in suite.cellules]
        return Redige(self.texte + suite.texte, self.cellules + decalees)


def remplir(modele: str, **champs: Redige | str) -> Redige:
    redige = Redige()
    for texte, nom, _format, _conversion in Formatter().parse(modele):
        redige = redige + texte + (champs[nom] if nom else "")
    return redige


def _joindre(morceaux: list[Redige], separateur: str = ", ", dernier: str = "") -> Redige:
    redige = Redige()
    for rang, morceau in enumerate(morceaux):
        redige = (
            redige + ((rang == len(morceaux) - 1 and dernier) or separateur) * bool(rang) + morceau
        )
    return redige


def enumerer(morceaux: list[Redige]) -> Redige:
    return _joindre(morceaux, dernier=_(" et "))


def rediger(calcul: Calcul, mots: Mapping[str, str] | None = None) -> Redige:
    """A gap is said in `mots`, the analyst's words for measures that only a header names."""
    assert calcul.plan
    return _Redacteur(calcul, calcul.plan, mots).rediger()


class _Redacteur:
    def __init__(self, calcul: Calcul, plan: Plan, mots: Mapping[str, str] | None) -> None:
        self.calcul, self.plan, self.demande, self.mots = calcul, plan, plan.demande, mots
        resultat = calcul.execution.resultat
        self.lignes, self.colonnes = resultat["lignes"], resultat["colonnes"]
        self.chiffres = [rang for rang, nom in enumerate(self.colonnes) if nom in plan.colonnes]
        self.oppose = bool(self.demande.comparaison == ECART or self.demande.contre)

    def rediger(self) -> Redige:
        portee = ", ".join(dire_la_portee(self.plan.connaissance, self.demande))
        seuils = ", ".join(dire_le_seuil(self.plan.connaissance, s) for s in self.demande.seuils)
        if self.calcul.vide:
            precisions = ", ".join(filter(None, (portee, seuils)))
            vide = _("Aucune ligne ne correspond à cette demande")
            return Redige(f"{vide} ({precisions})." if precisions else f"{vide}.")
        if self.plan.faces and not self.plan.axes:
            return self._faces()
        if self._oppose_deux_lignes():
            return self._faces(1)
        if self.plan.faces and self.calcul.totaux:
            return self._total_puis_ecarts(self.calcul.totaux[-1])
        if not self.plan.axes:
            corps = self._total()
        elif self.demande.seuils or not self.chiffres or self.demande.detail:
            corps = self._liste(seuils)
        elif self.plan.temps and not self.plan.tri and len(self.plan.axes) == 1:
            corps = self._serie()
        else:
            corps = self._classement()
        ouverture = f"{portee}, " * bool(portee and not self.oppose)
        redige = Redige(ouverture) + corps
        if self.calcul.execution.resultat["tronque"]:
            redige += " " + _("La liste est coupée : le téléchargement en contient davantage.")
        return Redige(majuscule(redige.texte), redige.cellules)

    def _cellule(self, ligne: int, colonne: int) -> Redige:
        valeur = self.lignes[ligne][colonne]
        texte = ecrire_cellule(valeur, self.calcul.entetes[colonne])
        if valeur is None:
            return Redige(texte)
        return Redige(texte, [Cellule(0, len(texte), ligne, colonne)])

    def _titre(self, colonne: int) -> str:
        """A header keeps its capitals; a written label starts as it was written."""
        titre = self.calcul.entetes[colonne].libelle
        entete = any(titre.startswith(str(f.mesure.libelle)) for f in self.plan.feuilles)
        return titre if entete else titre[:1].lower() + titre[1:]

    def _nom(self, ligne: int) -> Redige:
        noms = []
        for axe in self.plan.axes[: 1 if self.demande.detail else None]:
            valeur = self.lignes[ligne][self.colonnes.index(axe.alias)]
            entete = self.calcul.entetes[self.colonnes.index(axe.alias)]
            nom = entete.valeurs.get(str(valeur)) or axe.nommer(valeur)
            numero = axe.definition and axe.definition.type == "nombre" and valeur is not None
            noms.append(f"{axe.libelle} {nom}" if numero else nom[:_SIGNES_PAR_LIBELLE])
        return Redige(" · ".join(noms))

    def _oppose_deux_lignes(self) -> bool:
        """`2026 vs 2025`, where the last row's reference is only a part of the first row."""
        deux = len(self.calcul.demande.periodes) == len(self.lignes) == 2
        return deux and len(self.demande.periodes) == len(self.plan.axes) == 1

    def _faces(self, ligne: int = 0) -> Redige:
        """One sentence for each figure, with all that it is set against."""
        connaissance, demande = self.plan.connaissance, self.demande
        datee, passee = demande.comparaison == ECART, None
        if ligne and self.plan.temps and (fin := demande.periodes[-1].fin):
            grain = self.plan.temps.grain
            ecoulee = Periode(debut=calendrier.bornes(fin, grain)[0], fin=fin)
            datee, passee = True, calendrier.decaler_periode(ecoulee, grain, -1)
            demande = demande.avec(periodes=[ecoulee])
        sans_dates = demande.avec(contre=[], periodes=[] if datee else demande.periodes)
        quand = " " + calendrier.situer_periode(periodes_comparees(demande)[0]) if datee else ""

        def cellule(alias: str) -> Redige:
            return self._cellule(ligne, self.colonnes.index(alias))

        def contre(face: Face) -> Redige:
            periode = face.contre.periode or passee
            return remplir(
                _("contre {avant} {reference}, soit {ecart} ({variation})"),
                avant=cellule(face.reference),
                reference=calendrier.situer_periode(periode) if periode else f"({face.contre.nom})",
                ecart=cellule(face.ecart),
                variation=cellule(face.variation),
            )

        phrases = []
        for valeur, groupe in groupby(self.plan.faces, lambda face: face.valeur):
            faces = [*groupe]
            mesure = Libelles(connaissance, self.mots).mesure(faces[0].mesure)
            titre = majuscule(", ".join([mesure, *dire_la_portee(connaissance, sans_dates)]))
            references = _joindre([*map(contre, faces)], _(" ; "))
            phrases.append(self._paire(titre, cellule(valeur) + f"{quand}, " + references) + ".")
        return _joindre(phrases, "\n")

    def _total_puis_ecarts(self, total: Calcul) -> Redige:
        entier, colonne = rediger(total), self.colonnes.index(ECART)
        entier = Redige(entier.texte, [replace(c, totale=True) for c in entier.cellules])
        ecarts = {r: abs(ligne[colonne]) for r, ligne in enumerate(self.lignes) if ligne[colonne]}
        if not (rangs := sorted(ecarts, key=lambda rang: -ecarts[rang])[:_CITEES]):
            return entier
        return (
            entier
            + "\n"
            + remplir(
                _("Plus grands écarts vs {reference} : {parts}."),
                reference=self.plan.faces[0].contre.nom,
                parts=enumerer([*map(self._cite, rangs)]),
            )
        )

    def _total(self) -> Redige:
        paires = [self._paire(self._titre(c), self._cellule(0, c)) for c in self.chiffres]
        return _joindre(paires, _(" ; ")) + "."

    @staticmethod
    def _paire(titre: str, valeur: Redige) -> Redige:
        return remplir(_("{colonne} : {valeur}"), colonne=titre, valeur=valeur)

    def _principale(self) -> int:
        tracee = next(iter(self.calcul.a_tracer[::-1] if self.demande.comparaison else ()), "")
        tracee = self.plan.faces[0].valeur if self.oppose else tracee
        nom = (not self.oppose and tracee) or self.plan.tri or tracee
        return self.colonnes.index(nom) if nom else self.chiffres[0]

    def _cite(self, ligne: int) -> Redige:
        if not self.chiffres:
            return self._nom(ligne)
        valeurs = [self._cellule(ligne, self._principale())]
        if self.oppose:
            ecart, taux = (self.colonnes.index(nom) for nom in (ECART, VARIATION))
            connues = [ecart, *[taux] * (self.lignes[ligne][taux] is not None)]
            valeurs = [self._cellule(ligne, colonne) for colonne in connues]
        return self._nom(ligne) + " (" + _joindre(valeurs, _(" ; ")) + ")"

    def _liste(self, seuils: str) -> Redige:
        nombre = len(self.lignes)
        montrees = [
            self._cite(ligne)
            for ligne in range(min(nombre, _LISTEES if nombre <= _LISTEES else _CITEES))
        ]
        compte = ngettext("{nombre} résultat", "{nombre} résultats", nombre).format(
            nombre=formater_nombre(nombre)
        )
        if self.calcul.execution.resultat["tronque"]:
            compte = _("plus de {nombre} résultats").format(nombre=formater_nombre(nombre))
        titre = f"{compte} ({seuils})" if seuils else compte
        if nombre > _LISTEES:
            return remplir(_("{titre}, dont {noms}."), titre=titre, noms=enumerer(montrees))
        return self._paire(titre, enumerer(montrees)) + "."

    def _serie(self) -> Redige:
        colonne, temps = self._principale(), self.plan.axes[0]
        connues = [
            r for r, ligne in enumerate(self.lignes) if None not in (ligne[0], ligne[colonne])
        ]
        if len(connues) < 2 or not temps.grain:
            return self._classement()

        def point(ligne: int) -> Redige:
            return (
                self._cellule(ligne, colonne)
                + " "
                + calendrier.situer(self.lignes[ligne][0], temps.grain)
            )

        titre, fin = self._titre(colonne), point(connues[-1])
        if self.oppose:
            face = self.plan.faces[0]
            ecarts = [
                self._cellule(connues[-1], self.colonnes.index(n))
                for n in (face.ecart, face.variation)
            ]
            fin = fin + " (" + _joindre(ecarts, _(" ; ")) + f" vs {face.contre.nom})"
        elif self.demande.comparaison in (CUMUL, VARIATION) and colonne != self.chiffres[0]:
            titre = f"{self._titre(self.chiffres[0])} ({titre})"
        elif VARIATION in self.colonnes and self.demande.comparaison and len(connues) == 2:
            fin = fin + " (" + self._cellule(connues[-1], self.colonnes.index(VARIATION)) + ")"
        redige = remplir(
            _("{mesure} : de {debut} à {fin}."),
            mesure=titre,
            debut=point(connues[0]),
            fin=fin,
        )
        if len(connues) == 2 or self.demande.comparaison == CUMUL:
            return redige
        haut, bas = (
            extreme(connues, key=lambda r: self.lignes[r][colonne]) for extreme in (max, min)
        )
        return (
            redige
            + " "
            + remplir(
                _("Au plus haut, {haut} ; au plus bas, {bas}."), haut=point(haut), bas=point(bas)
            )
        )

    def _classement(self) -> Redige:
        colonne, demande = self._principale(), self.demande
        titre = self._titre(colonne)
        if demande.comparaison or self.oppose:
            mesure = Libelles(self.plan.connaissance).mesure(
                mesures_de(self.plan.connaissance, demande)[0]
            )
            portee = dire_la_portee(self.plan.connaissance, demande) * self.oppose
            titre = f"{', '.join([mesure, *portee])} ({titre})"
        connues = [r for r, ligne in enumerate(self.lignes) if ligne[colonne] is not None]
        # Amounts in different currencies have no first.
        if demande.limite_par or self.plan.cloisons or (len(connues) < 2 and not demande.limite):
            cites = [self._cite(ligne) for ligne in range(min(len(self.lignes), _LISTEES))]
            return self._paire(titre, _joindre(cites)) + (
                "…" if len(self.lignes) > _LISTEES else "."
            )
        croissant = demande.ordre == "asc"
        rangs = sorted(connues, key=lambda r: self.lignes[r][colonne], reverse=not croissant) or [0]
        egaux = [r for r in rangs if self.lignes[r][colonne] == self.lignes[rangs[0]][colonne]]
        suivants = [self._cite(r) for r in rangs[len(egaux) : _CITEES]]
        premiers = enumerer([self._cite(r) for r in egaux[:_LISTEES]]) + "…" * (
            len(egaux) > _LISTEES
        )
        if len(egaux) > 1:
            modele = _("{mesure} : {premiers} sont à égalité")
        else:
            modele = (
                _("{mesure} : {premiers} est au plus bas")
                if croissant
                else _("{mesure} : {premiers} arrive en tête")
            )
        redige = remplir(modele, mesure=titre, premiers=premiers)
        return redige + (
            remplir(_(", puis {suivants}."), suivants=enumerer(suivants)) if suivants else "."
        )

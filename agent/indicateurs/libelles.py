"""Formulas and conditions in words, with their units."""

from collections.abc import Callable, Mapping

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import Periode
from agent.indicateurs.termes import choisir_axe
from agent.indicateurs.typage import fonction_naturelle
from data.formats import formater_liste, formater_nombre
from data.langue import N_, _

_FONCTIONS = {
    "somme": N_("total de {mesure}"),
    "moyenne": N_("moyenne de {mesure}"),
    "mediane": N_("médiane de {mesure}"),
    "min": N_("minimum de {mesure}"),
    "max": N_("maximum de {mesure}"),
    "part": N_("part de {mesure}"),
    "cumul": N_("cumul de {mesure}"),
    "precedente": N_("{mesure}, période précédente"),
}
_OPERATIONS = {
    "pourcent": N_("{gauche} en % de {droite}"),
    "variation": N_("variation de {gauche} par rapport à {droite}"),
}
_SIGNES = {"and": "&", "-": "−", "*": "×", ">=": "≥", "<=": "≤"}
_DUREES = {
    "minutes": N_("min"),
    "heures": N_("heures"),
    "jours": N_("jours"),
    "mois": N_("mois"),
    "annees": N_("ans"),
}
_VALEURS_CITEES = 6


def majuscule(texte: str) -> str:
    return texte[:1].upper() + texte[1:]


def nombre_de(choses: str) -> str:
    modele = _("nombre d'{choses}") if choses[:1] in "aeéiou" else _("nombre de {choses}")
    return modele.format(choses=choses)


class Libelles:
    """In the reader's language. `mots` are the analyst's words for measures named by a header."""

    def __init__(self, connaissance: Connaissance, mots: Mapping[str, str] | None = None) -> None:
        self.connaissance, self.catalogue = connaissance, connaissance.catalogue
        self.mots = mots or {}

    def terme(self, nom: str) -> str:
        if mesure := self.catalogue.mesures.get(nom):
            libelle = str(mesure.libelle)
            return self.mots.get(nom, libelle) if mesure.role and mesure.colonne else libelle
        if nom in self.catalogue.axes:
            return str(self.catalogue.axes[nom].libelle)
        return (
            _("aujourd'hui") if nom == x.AUJOURDHUI else choisir_axe(self.connaissance, nom).libelle
        )

    def mesure(self, formule: x.Expression) -> str:
        match formule:
            case x.Nom(nom) if nom in self.catalogue.mesures:
                mesure = self.catalogue.mesures[nom]
                moyenne = fonction_naturelle(self.connaissance, mesure) == "moyenne"
                dite = mesure.colonne and moyenne
                return self.mesure(x.Agregat("moyenne", formule)) if dite else self.terme(nom)
            case x.Agregat():
                return self._agregat(formule)
            case x.Operation("pourcent", x.Si() as partie, tout) if _sans_filtre(partie) == tout:
                conditions = ", ".join(self.condition(c) for c in _filtres(partie))
                return _("part de « {partie} » dans {mesure}").format(
                    partie=conditions, mesure=self.mesure(tout)
                )
            case x.Operation():
                return self._operation(formule, self.mesure)
            case x.Fenetre("mobile", valeur, nombre):
                return _("moyenne mobile de {mesure} sur {nombre} périodes").format(
                    mesure=self.mesure(valeur), nombre=nombre
                )
            case x.Fenetre(fonction, valeur):
                return _(_FONCTIONS[fonction]).format(mesure=self.mesure(valeur))
            case x.Si() | x.Selon() | x.Avant() | x.Ensemble():
                return f"{self.mesure(formule.valeur)} ({self._portee(formule)})"
        return self._ligne(formule)

    def _portee(self, formule: x.Expression) -> str:
        match formule:
            case x.Si(_, condition):
                return self.condition(condition)
            case x.Selon(_, date):
                return self.terme(date)
            case x.Avant(_, nombre, "annee"):
                return f"N-{nombre}"
            case x.Avant(_, 1):
                return _("période précédente")
            case x.Avant(_, nombre, grain):
                return f"−{nombre} {_(calendrier.LIBELLES[grain])}"
        return _("ensemble")

    def _ligne(self, formule: x.Expression) -> str:
        match formule:
            case x.Nom(nom):
                return self.terme(nom)
            case x.Nombre(valeur):
                return formater_nombre(valeur)
            case x.Duree(_, debut, fin):
                return _("temps entre {debut} et {fin}").format(
                    debut=self.terme(debut), fin=self.terme(fin)
                )
            case x.Operation():
                return self._operation(formule, self._ligne)
            case x.Parmi() | x.Non() | x.Vide() | x.Entre() | x.Etat():
                return self.condition(formule)
        return self.mesure(formule)

    def _operation(self, operation: x.Operation, dire: "Diseur") -> str:
        gauche, droite = (
            f"({dire(cote)})" if isinstance(cote, x.Operation) else dire(cote)
            for cote in (operation.gauche, operation.droite)
        )
        if isinstance(operation.droite, x.Nombre) and operation.signe in x.COMPARAISONS:
            droite = formater_nombre(operation.droite.valeur, self.unite(operation.gauche))
        if operation.signe in _OPERATIONS:
            return _(_OPERATIONS[operation.signe]).format(gauche=gauche, droite=droite)
        return f"{gauche} {_SIGNES.get(operation.signe, operation.signe)} {droite}"

    def _agregat(self, agregat: x.Agregat) -> str:
        valeur = agregat.valeur
        if agregat.fonction == "compte":
            nomme = agregat.par or isinstance(valeur, x.Nom)
            axe = choisir_axe(self.connaissance, agregat.par or str(valeur)) if nomme else None
            compte = (
                nombre_de(axe.pluriel)
                if axe and axe.pluriel
                else _("décompte de {chose}").format(
                    chose=axe.libelle if axe else self._ligne(valeur)
                )
            )
            return compte if isinstance(valeur, x.Nom) else f"{compte} ({self.mesure(valeur)})"
        if not agregat.par:
            return _(_FONCTIONS[agregat.fonction]).format(mesure=self._ligne(valeur))
        axe = choisir_axe(self.connaissance, agregat.par)
        if agregat.fonction == "tete":
            return _("{mesure} du top {nombre} ({axe})").format(
                mesure=self.mesure(valeur), nombre=agregat.nombre, axe=axe.libelle
            )
        par = _("{mesure} par {axe}").format(mesure=self.mesure(valeur), axe=axe.libelle)
        return _(_FONCTIONS[agregat.fonction]).format(mesure=par)

    def condition(self, condition: x.Expression) -> str:
        match condition:
            case x.Parmi():
                return self._parmi(condition, exclure=False)
            case x.Non(x.Parmi() as parmi):
                return self._parmi(parmi, exclure=True)
            case x.Vide(nom):
                return _("sans {nom}").format(nom=self.terme(nom))
            case x.Non(x.Vide(nom)):
                return _("avec {nom}").format(nom=self.terme(nom))
            case x.Non(autre):
                return _("hors {valeurs}").format(valeurs=self.condition(autre))
            case x.Operation("and", gauche, droite):
                return formater_liste([self.condition(gauche), self.condition(droite)])
            case x.Operation(">", x.Duree(_unite, debut, fin), x.Nombre(0)):
                return _("{debut} avant {fin}").format(debut=self.terme(debut), fin=self.terme(fin))
            case x.Entre(debut, fin):
                return calendrier.nommer_periode(Periode(debut=debut, fin=fin))
            case x.Etat(nature):
                return _("présents") if nature == "presents" else _("à la dernière date")
        return self._ligne(condition)

    def _parmi(self, parmi: x.Parmi, *, exclure: bool) -> str:
        axe = choisir_axe(self.connaissance, parmi.axe)
        noms = [*dict.fromkeys(axe.nommer(valeur) for valeur in parmi.valeurs)]
        if len(noms) > _VALEURS_CITEES:
            reste = _("{nombre} autres").format(nombre=len(noms) - _VALEURS_CITEES + 1)
            noms = [*noms[: _VALEURS_CITEES - 1], reste]
        valeurs, definition = formater_liste(noms), axe.definition
        if definition and (definition.role == "drapeau" or definition.type == "booleen"):
            vrai = (noms == [_("oui")]) != exclure
            return _("{colonne} : {valeur}").format(
                colonne=axe.libelle, valeur=_("oui") if vrai else _("non")
            )
        if definition and definition.tournure and not exclure:
            return str(definition.tournure).replace("{}", valeurs)
        modele = _("hors {axe} {valeurs}") if exclure else _("pour {axe} {valeurs}")
        return modele.format(axe=axe.libelle, valeurs=valeurs)

    def unite(self, formule: x.Expression) -> str:
        match formule:
            case x.Nom(nom):
                return mesure.unite if (mesure := self.catalogue.mesures.get(nom)) else ""
            case x.Duree(unite):
                return _(_DUREES[unite])
            case x.Agregat("compte"):
                return ""
            case x.Fenetre("part") | x.Operation("pourcent" | "variation"):
                return "%"
            case x.Operation(signe, gauche, droite):
                return _combiner(signe, self.unite(gauche), self.unite(droite), droite)
        valeur = getattr(formule, "valeur", None)
        return self.unite(valeur) if isinstance(valeur, x.Expression) else ""


Diseur = Callable[[x.Expression], str]


def _combiner(signe: str, gauche: str, droite: str, diviseur: x.Expression) -> str:
    if signe in "+-":
        return _("points") if gauche == droite == "%" else gauche or droite
    if isinstance(diviseur, x.Nombre):
        return ""  # It may well change the unit.
    if signe == "/":
        return "" if gauche == droite or not gauche else f"{gauche}/{droite}".rstrip("/")
    return "" if gauche and droite else gauche or droite


def _sans_filtre(formule: x.Expression) -> x.Expression:
    return _sans_filtre(formule.valeur) if isinstance(formule, x.Si) else formule


def _filtres(formule: x.Expression) -> list[x.Expression]:
    return [*_filtres(formule.valeur), formule.condition] if isinstance(formule, x.Si) else []

"""Turns thresholds into tests: on each row, or on the total of each customer, city…"""

import re
from dataclasses import dataclass

from agent.indicateurs import expressions as x
from agent.lecteur import dates, durees, faits
from agent.lecteur.axes import Axes
from agent.lecteur.decomptes import compter
from agent.lecteur.fonctions import fonction_de, grain_ou_axe
from agent.lecteur.grandeurs import realise_de
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from agent.lecteur.seuils import TEMPS, SeuilLu
from data.catalogue.lexique import concepts_de

_ECOULE = re.compile(r"\b(depuis|il y a (plus|moins)|ago|older|old)\b")


@dataclass(frozen=True)
class Critere:
    lien: Lien
    comparaison: x.Operation
    par_ligne: bool


def proprietaire(phrase: Phrase, axes: Axes) -> Lien:
    """Whose figures are tested: `quels clients`, `combien de clients`."""
    return axes.sujet or next(iter(axes.comptes), RIEN)


def poser(
    phrase: Phrase, seuil: SeuilLu, axes: Axes, table: str, defaut: x.Expression | None
) -> Critere:
    """`defaut` is the measure of the question that this one follows up."""
    groupe = proprietaire(phrase, axes)
    gauche = _sujet(phrase, seuil, groupe, table, defaut)
    if seuil.borne.est("moyenne") or seuil.borne.cible.formule == gauche:
        phrase.douter(0.3 * seuil.borne.vague)
        if not (groupe := groupe or next(iter(axes.groupes), RIEN)):
            raise Impasse
        gauche = fonction_de(phrase, seuil.fonction, gauche) if seuil.fonction else gauche
        additive = faits.s_additionne(phrase, gauche)
        moyenne = x.Agregat("moyenne", gauche, grain_ou_axe(phrase, groupe)) if additive else gauche
        return Critere(seuil.lien, x.Operation(seuil.signe, gauche, x.Ensemble(moyenne)), False)
    droite = seuil.borne.formule if seuil.borne.est("mesure") else _nombre(phrase, seuil, gauche)
    if _est_par_ligne(phrase, seuil, gauche, groupe, axes):
        return Critere(seuil.lien, x.Operation(seuil.signe, gauche, droite), True)
    if seuil.fonction or isinstance(gauche, x.Duree):
        gauche = fonction_de(phrase, seuil.fonction or "moyenne", gauche)
    return Critere(seuil.lien, x.Operation(seuil.signe, gauche, droite), False)


def _sujet(
    phrase: Phrase, seuil: SeuilLu, groupe: Lien, table: str, defaut: x.Expression | None
) -> x.Expression:
    sujet = seuil.sujet
    if sujet.est("mesure"):
        mesure = phrase.mesure(sujet)
        if seuil.unite == "argent" and mesure and not faits.est_monetaire(mesure):
            phrase.douter(0.3 * (mesure.role != "prix"))
        # `Plus de 7 jours` is no sum of money.
        phrase.douter(0.4 * (seuil.unite in TEMPS and faits.est_monetaire(mesure)))
        return sujet.formule
    if sujet.est("axe"):
        axe = phrase.axe(sujet)
        if axe.type == "nombre" and not axe.entite and sujet.debut < seuil.lien.debut:
            return x.Nom(sujet.nom)
        return compter(phrase, sujet, RIEN, datee=phrase.dit("periode"))
    if sujet or seuil.unite == "souvent" or phrase.mots(seuil.borne) == ["once"]:
        return faits.decompte(phrase, table)
    if seuil.borne.est("mesure"):
        return realise_de(phrase, seuil.borne.formule)
    if seuil.unite in TEMPS:
        return _duree(phrase, seuil, table)
    nommee = phrase.premier("mesure")
    if nommee and (seuil.unite != "argent" or faits.est_monetaire(phrase.mesure(nommee))):
        phrase.douter(0.08, "suppose")
        return nommee.formule
    if defaut and seuil.unite != "argent":
        return defaut
    if seuil.unite == "part":
        return phrase.supposer(*((0.15, x.Nom(n)) for n in faits.de_role(phrase, table, "taux")))
    if seuil.unite != "argent":
        phrase.douter(0.05 if seuil.borne.nombre >= 5000 else 0.15, "suppose")
    propre = phrase.axe(groupe).montant if groupe.est("axe") else ""
    return x.Nom(propre) if propre else faits.montant(phrase, table)


def _duree(phrase: Phrase, seuil: SeuilLu, table: str) -> x.Expression:
    """`Réglées en plus de 60 jours`."""
    mesures = phrase.catalogue.mesures.items()
    ages = [(0.01, x.Nom(nom)) for nom, m in mesures if "age" in concepts_de(m.colonne)]
    colonnes = ages * (seuil.unite == "annee") or durees.colonnes_de_temps(phrase, table, 0.04)
    nommee = phrase.premier("date")
    if _ECOULE.search(" ".join(jeton.mot for jeton in phrase.jetons)):
        phrase.prendre(nommee)
        debut = nommee.nom or dates.date_propre(phrase, table)
        if debut and seuil.unite in durees.UNITES and phrase.opter(oui=0.05, non=0.1):
            return x.Duree(durees.UNITES[seuil.unite], debut, x.AUJOURDHUI)
    choisie = phrase.supposer(*colonnes, (0 if nommee else 0.15, None))
    return choisie or durees.lire_duree(phrase, table, seuil.unite)


def _nombre(phrase: Phrase, seuil: SeuilLu, gauche: x.Expression) -> x.Nombre:
    """In the measure's own unit."""
    suivant = [jeton.mot for jeton in phrase.jetons[seuil.borne.fin : seuil.borne.fin + 1]]
    if seuil.unite in ("semaine", "mois", "annee") and not isinstance(gauche, x.Duree):
        mesure = phrase.mesure_de(gauche)
        if mesure and mesure.role in ("duree", "quantite") and "mois" not in mesure.colonne.lower():
            phrase.douter(0.5)
    return x.Nombre(float(seuil.borne.nombre) * durees.facteur(phrase, gauche, suivant))


def _est_par_ligne(
    phrase: Phrase, seuil: SeuilLu, gauche: x.Expression, groupe: Lien, axes: Axes
) -> bool:
    mesure = phrase.mesure_de(gauche)
    if seuil.fonction or faits.est_un_decompte(phrase, gauche) or (mesure and not mesure.variantes):
        return False
    noms = (lien for lien in (groupe, *axes.noms) if lien.est("axe"))
    documents = [lien for lien in noms if phrase.axe(lien).role == "document"]
    additive = faits.s_additionne(phrase, gauche)
    if documents and additive and documents[0] is not groupe:
        phrase.douter(0.3)  # A line is not the invoice that it belongs to.
    sienne = phrase.est_une_entite(groupe) and (not mesure or mesure.table == groupe.table)
    if sienne or not groupe:
        return not axes.groupes or bool(groupe) or phrase.opter(oui=0, non=0.3)
    if additive:
        niveau = mesure and mesure.role == "niveau"
        return phrase.opter(oui=0.1 if niveau else 0.25, non=0)
    return phrase.opter(oui=0.05, non=0)

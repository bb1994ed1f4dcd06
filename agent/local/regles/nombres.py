"""Puts numbers together (`150 k€`, `3e`), and reads those that are keys (`client 412`)."""

from agent.local.brouillon import Brouillon
from agent.local.phrase import Candidat, Phrase, Segment
from agent.local.regles.homonymes import detacher_la_table


def assembler_nombres(phrase: Phrase) -> None:
    for segment in phrase.libres("entier", "decimal"):
        suivant = segment.suivant
        seuil = segment.precedent.est("plus", "moins", "comparateur")
        if seuil and suivant.texte == "e":  # `moins de 20e`
            suivant.sens, suivant.valeur = "monnaie", "€"
        elif suivant.est("suffixe_ordinal") and "soude" in suivant.liens:
            phrase.fondre(segment, suivant, "ordinal", segment.valeur)
        elif suivant.est("multiple") and suivant.accole:
            phrase.fondre(segment, suivant, "decimal", segment.valeur * suivant.valeur)
    for segment in phrase.libres("multiple"):
        if segment.lie("un") or segment.precedent.est("plus", "moins", "comparateur"):
            segment.sens = "decimal"


def lire_cles(brouillon: Brouillon) -> None:
    """A number just after a numeric axis is one of its values; so is the name of a yes/no axis."""
    phrase, axes = brouillon.phrase, brouillon.catalogue.axes
    for nom in phrase.libres("axe", "mesure", "date"):
        if nom.suivant.libre("entier", "identifiant", "dernier") and nom.suivant.accole:
            detacher_la_table(brouillon, nom)
    for nom in phrase.libres("axe"):
        axe = axes[nom.valeur]
        groupe = nom.precedent.est("par", "chaque", "quel") and not nom.lie("article")
        if axe.type == "booleen" and not groupe:
            _devenir_valeur(nom, nom, "true")
        nombre = nom.suivant.suivant if nom.suivant.est("identifiant", "nombre") else nom.suivant
        if axe.type != "nombre" or not nombre.libre("entier") or not nombre.accole:
            continue
        en_liste = nombre.suivant.est("entier")
        if nombre.suivant.est("axe", "mesure", "monnaie", "fois") and not nombre.suivant.liens:
            continue
        if nom.precedent.est("top") or (nom.pluriel and not en_liste):
            continue
        nombre = _devenir_valeur(
            phrase.fondre(nom, nombre, "", nombre.valeur), nom, str(nombre.valeur)
        )
        while nombre.suivant.libre("entier") and nombre.suivant.lie("et", "ou", "virgule"):
            nombre = _devenir_valeur(nombre.suivant, nom, str(nombre.suivant.valeur))


def _devenir_valeur(segment: Segment, nom: Segment, valeur: str) -> Segment:
    segment.candidats = [Candidat("valeur", nom.choisi.nom, nom.choisi.table, (valeur,))]
    segment.choisir(segment.choisi)
    return segment

"""Comparisons with a number, an average or a measure: `plus de 500 €`, `au-dessus du budget`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agent.indicateurs import expressions as x
from agent.lecteur.grandeurs import FONCTIONS
from agent.lecteur.lien import RIEN, Cible, Lien
from agent.lecteur.phrase import Impasse, Phrase

TEMPS = ("jour", "semaine", "mois", "annee", "heure", "minute")
_SIGNES = {"nul": ("=", 0), "negatif": ("<", 0), "positif": (">", 0), "plusieurs": (">", 1)}
_CONTRAIRES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


@dataclass(frozen=True)
class SeuilLu:
    """What is compared is `sujet`: a measure, something to count, or nothing yet."""

    lien: Lien
    signe: str
    # A number, a measure, or `moyenne`.
    borne: Lien
    sujet: Lien = RIEN
    fonction: str = ""
    # `argent`, `part`, a unit of time, or nothing.
    unite: str = ""


def lire_seuils(phrase: Phrase) -> list[SeuilLu]:
    seuils = []
    for lien in phrase.libres(*x.COMPARAISONS, "ou_plus", "ou_moins", "entre"):
        if lien.est("ou_plus", "ou_moins"):
            borne = phrase.avant(lien, "argent", "part", "mesure", "axe", *TEMPS)
            seuils.append(_seuil(phrase, lien, ">=" if lien.est("ou_plus") else "<=", borne))
        elif lien.est("entre"):
            seuils += _fourchette(phrase, lien)
        elif lien.est("=") and phrase.est_libre(un := phrase.avant(lien), "nombre"):
            # `une seule commande`
            seuils.append(_seuil(phrase, un, "=", un, apres=lien))
        elif not (lien.est("=") and phrase.apres(lien).est("valeur")):
            seuils.append(_seuil(phrase, lien, lien.sens, phrase.apres(lien, "argent", "part")))
    seuils += [*_sans_nombre(phrase), *_comparatifs(phrase)]
    for nombre in phrase.libres("nombre"):
        # `une note de 5`, `5 étoiles`
        avant, apres = phrase.avant(nombre), phrase.apres(nombre)
        mesure = phrase.mesure(avant) or phrase.mesure(apres)
        if mesure and mesure.role in ("note", "taux", "duree") and phrase.opter(oui=0.1, non=0):
            seuils.append(_seuil(phrase, nombre, "=", nombre))
    return seuils


def _sans_nombre(phrase: Phrase) -> Iterator[SeuilLu]:
    """`Marge négative`, `à consommation nulle`, `plusieurs séjours`."""
    for lien in phrase.libres(*_SIGNES):
        signe, nombre = _SIGNES[lien.sens]
        if nombre:
            unite, sujet = _apres_le_nombre(phrase, lien)
        else:
            voisins = (phrase.voisin(lien, pas) for pas in (-1, 1))
            unite, sujet = "", next((v for v in voisins if phrase.est_libre(v, "mesure")), RIEN)
        if not (sujet or unite):
            raise Impasse
        phrase.prendre(lien, sujet)
        borne = replace(lien, cible=Cible("nombre"), nombre=nombre)
        yield SeuilLu(lien, signe, borne, sujet, unite=unite)


def _comparatifs(phrase: Phrase) -> Iterator[SeuilLu]:
    """`More loans than deposits`, `plus de ventes que la moyenne`."""
    for plus in phrase.libres("max", "min"):
        sujet = phrase.apres(plus)
        borne = phrase.apres(sujet)
        if sujet.est("moyenne"):  # `restent en stock plus longtemps que la moyenne`
            sujet, borne = phrase.avant(plus), sujet
        compare = phrase.precede_de(borne, "que", "qu", "than") and borne.cible != sujet.cible
        if compare and sujet.est("axe", "mesure") and borne.est("moyenne", "mesure"):
            phrase.prendre(plus, sujet, borne)
            if borne.est("moyenne"):
                _prendre_la_reference(phrase, borne)
            yield SeuilLu(plus, ">" if plus.est("max") else "<", borne, sujet)


def _fourchette(phrase: Phrase, entre: Lien) -> list[SeuilLu]:
    bas = phrase.apres(entre, "argent")
    haut = phrase.apres(bas, "argent", "part")
    if not (bas.est("nombre") and haut.est("nombre")):
        return []
    plafond = _seuil(phrase, entre, "<=", haut)
    phrase.prendre(bas, *(lien for lien in phrase.liens if bas.debut < lien.debut < haut.debut))
    return [SeuilLu(entre, ">=", bas, plafond.sujet, plafond.fonction, plafond.unite), plafond]


def _seuil(phrase: Phrase, lien: Lien, signe: str, borne: Lien, apres: Lien = RIEN) -> SeuilLu:
    if not phrase.est_libre(borne, "nombre", "moyenne", "mesure"):
        raise Impasse
    phrase.prendre(lien, borne, apres)
    # `Le plus de marge` ranks, and `a single stay` equals nothing.
    partitif = phrase.mots(lien)[-1] in ("de", "d", "single", "seul", "seule")
    phrase.douter(0.4 * (borne.est("mesure") and partitif))
    premier = min(lien, borne, key=lambda autre: autre.debut)
    if signe in _CONTRAIRES and phrase.prendre_si(negation := phrase.avant(premier), "non"):
        signe, premier = _CONTRAIRES[signe], negation
    unite, sujet = "", RIEN
    if borne.est("nombre"):
        unite, sujet = _apres_le_nombre(phrase, apres or borne)
    elif borne.est("moyenne"):
        _prendre_la_reference(phrase, borne)
    elif phrase.prendre_si(suite := phrase.apres(borne), "moyenne"):
        # `Supérieur au panier moyen` compares baskets, whatever verb led there.
        sujet, borne = borne, suite
    sujet = sujet or _avant(phrase, premier)
    voisins = (phrase.apres(sujet), phrase.avant(sujet))
    fonction = next((voisin for voisin in voisins if phrase.est_libre(voisin, *FONCTIONS)), RIEN)
    phrase.prendre(sujet, fonction)
    return SeuilLu(lien, signe, borne, sujet, fonction.sens, unite)


def _apres_le_nombre(phrase: Phrase, nombre: Lien) -> tuple[str, Lien]:
    """The unit of `30 jours de retard`, and what it measures."""
    unite, suite = "", phrase.apres(nombre)
    devant = phrase.avant(nombre)
    if len("".join(phrase.mots(devant))) == 1 and phrase.prendre_si(devant, "argent"):
        unite = "argent"
    unites = ("argent", "part", "souvent", *TEMPS)
    while not phrase.est_coordonne(suite) and phrase.prendre_si(suite, *unites):
        unite, suite = unite or suite.sens, phrase.apres(suite)
    suite = phrase.apres(suite) if suite.est("ou_plus", "ou_moins") else suite
    proche = phrase.petits(suite) <= {"de", "d", "of", "in", "en"}
    denombre = suite.est("axe", "valeur", "date") and not unite and not phrase.petits(suite)
    if proche and phrase.est_libre(suite, "mesure"):
        return unite, suite
    if denombre and phrase.est_libre(suite):
        # A value still has its filter to set.
        return unite, suite if suite.est("axe") else Lien(suite.debut, suite.debut, suite.cible)
    return unite, RIEN


def _prendre_la_reference(phrase: Phrase, moyenne: Lien) -> None:
    """In `above the average city`, the last word only repeats the subject."""
    suite = phrase.apres(moyenne, "par")
    dits = [lien.cible for lien in phrase.liens if lien.debut < moyenne.debut]
    if suite.est("axe", "mesure", "taux") and suite.cible in dits:
        phrase.prendre(suite)
        phrase.prendre_si(phrase.apres(moyenne), "par")


def _avant(phrase: Phrase, premier: Lien) -> Lien:
    sujet = phrase.avant(premier, "periode", "argent", "qui", *FONCTIONS)
    compte = phrase.avant(sujet)
    # `un nombre de commandes supérieur à`, unlike `nombre de commandes de plus de`
    if sujet.est("axe") and compte is not phrase.liens[0] and phrase.prendre_si(compte, "compte"):
        return sujet
    return sujet if phrase.est_libre(sujet, "mesure") else RIEN

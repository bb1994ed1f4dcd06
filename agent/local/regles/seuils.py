"""Reads conditions on a measure: `plus de 5 commandes`, `entre 100 et 200 €`, `jamais vendus`."""

from dataclasses import replace

from agent.indicateurs.demande import Operateur
from agent.local.brouillon import NOMS, Brouillon, Condition
from agent.local.phrase import COORDINATIONS, Incompris, Segment

_NOMBRES = ("entier", "decimal")
_CONTRAIRES: dict[str, Operateur] = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


def lire_seuils(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for segment in phrase.libres("borne_incluse"):
        if segment.suivant.est(*_NOMBRES) and not segment.suivant.lie("en"):  # `et plus de 20 ?`
            segment.sens, segment.valeur = "comparateur", segment.valeur[0]
    for segment in phrase.libres("comparateur"):
        # `au moins une commande`
        if segment.suivant.liens == ("un",) and not segment.suivant.est(*_NOMBRES):
            _ajouter(brouillon, segment.prendre(), segment.valeur, 1, segment)
    for segment in phrase.libres("plus", "moins"):
        if (
            segment.suivant.lie("un")
            and segment.suivant.lie("de")
            and not segment.suivant.est(*_NOMBRES)
        ):
            _ajouter(brouillon, segment.prendre(), ">" if segment.est("plus") else "<", 1, segment)
    for nombre in phrase.libres(*_NOMBRES):
        _lire_nombre(brouillon, nombre)
    for segment in phrase.libres("plus", "moins", "aussi"):
        # `combien de commandes de plus en 2026 qu'en 2025`
        ecart = segment.lie("de", "en") or segment.finit_par(" plus")
        if ecart and phrase.tous("combien") and len(phrase.tous("periode")) == 2:
            segment.sens = "ecart"
    for negation in phrase.libres("jamais", "pas", "sans"):
        _lire_absence(brouillon, negation)


def _lire_nombre(brouillon: Brouillon, nombre: Segment) -> None:
    phrase = brouillon.phrase
    avant = nombre.precedent.precedent if nombre.precedent.libre("monnaie") else nombre.precedent
    fin = (
        nombre.suivant
        if nombre.suivant.est("monnaie", "pourcent") and nombre.suivant.accole
        else nombre
    )
    second = fin.suivant.suivant if fin.suivant.est("monnaie") else fin.suivant
    borne = next((s for s in (fin.suivant, fin.suivant.suivant) if s.libre("borne_incluse")), None)
    fourchette = (avant.libre("entre") and second.lie("et")) or (
        nombre.lie("de") and second.lie("a")
    )
    if fourchette and second.libre(*_NOMBRES):
        debut = avant if avant.est("entre") else nombre
        for segment in (debut, *debut.jusqu_a(fin), fin):
            segment.prendre()
        haute = _ajouter(brouillon, debut, "<=", second.valeur, second)
        brouillon.conditions.insert(-1, replace(haute, operateur=">=", valeur=nombre.valeur))
    elif avant.libre("comparateur"):
        _ajouter(brouillon, avant.prendre(), avant.valeur, nombre.valeur, nombre)
    elif avant.libre("plus", "moins") and nombre.lie("de"):
        _ajouter(
            brouillon, avant.prendre(), ">" if avant.est("plus") else "<", nombre.valeur, nombre
        )
    elif fin.suivant.suivant.valeur == "=" and not fin.suivant.suivant.suivant.est(*_NOMBRES):
        fin.suivant.suivant.prendre()  # `3 commandes pile`
        _ajouter(brouillon, nombre, "=", nombre.valeur, nombre)
    elif borne:
        phrase.effacer(borne)
        _ajouter(brouillon, nombre, borne.valeur, nombre.valeur, nombre)
    elif phrase.texte[nombre.fin :].startswith("+"):
        nombre.suivant.liens = ()
        _ajouter(brouillon, nombre, ">=", nombre.valeur, nombre)
    elif not nombre.lie("article") and not phrase.tous("top", "superlatif", "ordre"):
        # `clients avec 3 commandes`
        compte = nombre.suivant.est("fois") or brouillon.est_entite(nombre.suivant)
        if compte and nombre.suivant.accole and _porteur(brouillon, nombre):
            _ajouter(brouillon, nombre, "=", nombre.valeur, nombre)


def _ajouter(
    brouillon: Brouillon, debut: Segment, operateur: Operateur, valeur: float, nombre: Segment
) -> Condition:
    condition = Condition(debut, operateur, valeur)
    nombre.prendre()
    for voisin in (nombre.precedent, nombre.suivant):
        if voisin.libre("monnaie", "pourcent") and (
            voisin is nombre.precedent or not voisin.lie("en", "virgule")
        ):
            condition.unite = voisin.prendre().valeur or "%"
            nombre = voisin if voisin is nombre.suivant else nombre
    negation = debut.precedent.precedent if debut.precedent.est("verbe") else debut.precedent
    if negation.libre("pas") and operateur in _CONTRAIRES:
        negation.prendre()
        condition.operateur = _CONTRAIRES[operateur]
    condition.nom = _nom_du_seuil(brouillon, condition, nombre)
    condition.porteur = _porteur(brouillon, debut)
    if (
        (condition.operateur, valeur) in ((">=", 1), (">", 0))
        and condition.nom
        and condition.nom.est("axe", "valeur", "fois")
    ):
        # `au moins une commande` only says that there is one.
        condition.nom.role = "existence"
        condition.nom.pris = not condition.nom.est("valeur")
        condition.nom.liens = ("avec",)
    else:
        brouillon.conditions.append(condition)
    return condition


def _nom_du_seuil(brouillon: Brouillon, condition: Condition, nombre: Segment) -> Segment | None:
    """The noun after the number, or else the measure before the comparison."""
    suivant = nombre.suivant
    proche = not suivant.lie(*COORDINATIONS, "a", "qui") and (
        condition.unite or not suivant.lie("en")
    )
    nom = suivant if suivant.est("fois") else brouillon.tete(nombre)
    if proche and (
        nom.libre("mesure") or (nom.libre("axe", "valeur", "fois", "grain") and not condition.unite)
    ):
        # `plus de 5 commandes par an` is a pace.
        if nom.suivant.est("par", "chaque") and nom.suivant.suivant.est("grain"):
            raise Incompris(nom.suivant, nom.suivant.suivant)
        nom.role, nom.pris = "seuil", not nom.est("valeur", "mesure")
        return nom
    # In `CA des vélos de plus de 2 000 €`, it is the bikes that are over.
    if (
        condition.segment.lie("de", "a")
        and condition.segment.precedent.est("valeur")
        and condition.segment.precedent.lie("de")
    ):
        return None
    for avant in condition.segment.precedents():
        if avant.est("mesure"):
            return avant
        decompte = avant.precedent
        if (
            avant.est("axe")
            and decompte.libre("nombre")
            and decompte.lie("qui", "avec", "un", "possessif")
        ):
            decompte.prendre()
            return avant.prendre("seuil")
        if not avant.est("periode", "valeur", "total", "fonction", "verbe", "pas"):
            break
    return None


def _porteur(brouillon: Brouillon, debut: Segment) -> Segment | None:
    """The nearest noun before, skipping those that only announce a value: `la région Bretagne`."""
    valeur = None
    for avant in debut.precedents():
        if avant.est(*NOMS) and avant.role not in ("seuil", "existence"):
            if brouillon.est_entite(avant) or avant.valeur not in avant.suivant.noms("valeur"):
                return avant
        elif avant.est("valeur") and avant.choisi.table and not avant.lie("a", "en"):
            valeur = avant
    return valeur


def _lire_absence(brouillon: Brouillon, negation: Segment) -> None:
    """`clients sans commande`, `produits jamais vendus`, `qui n'ont pas acheté de vélo`."""
    phrase = brouillon.phrase
    while negation.suivant.libre("jamais", "pas"):
        phrase.effacer(negation.suivant)
    porteur = _porteur(brouillon, negation)
    objet = (
        negation.suivant if negation.suivant.est("verbe", "mesure") else brouillon.tete(negation)
    )
    axe = brouillon.axe(porteur) if porteur else None
    if not porteur or not objet.est("verbe", "mesure", "axe", "valeur") or not objet.choisi.table:
        return
    if (negation.est("sans") and objet.lie("article")) or (
        axe and brouillon.unique(axe.table, objet.choisi.table)
    ):
        return
    avant = list(negation.precedents())
    if objet.est("valeur") and any(s.est("mesure") for s in avant):
        return
    # What comes before the negation must narrow the subject, not what it lacks.
    for segment in avant:
        ailleurs = (
            segment.est("verbe", "valeur")
            and axe
            and not brouillon.unique(axe.table, segment.choisi.table)
        )
        colle = (
            segment.est("periode")
            and segment.precedent is porteur
            and not segment.valeur.periode.axe
        )
        if ailleurs or colle or segment.role == "existence":
            raise Incompris(negation)
    if any(s.libre("sauf", "jamais", "pas", "sans") for s in objet.suivants()):
        raise Incompris(negation)
    objet.role, objet.pris = "seuil", objet.est("axe")
    brouillon.conditions.append(Condition(negation.prendre(), "=", 0, nom=objet, porteur=porteur))

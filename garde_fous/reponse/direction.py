"""Whether a figure is told the way it goes: a rise as a rise, a lead as the leader's."""

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, est_sien
from garde_fous.reponse.signification import est_une_cible

# With fewer significant digits, a typed difference must be told as one: it could be chance.
_CHIFFRES_PROBANTS = 3


def a_contresens(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur, *, tape: bool) -> bool:
    """`tape` is False for a figure that code wrote, whose minus is not the model's word."""
    dit, signe = lecture.sens(nombre), {"+": 1, "-": -1}.get(nombre.signe, 0)
    colonne, phrase = valeur.cellules[0][0], lecture.phrase(nombre.debut).mots
    if dit > 0 > signe:
        return True
    dit = (signe if tape else max(signe, 0)) or dit
    if valeur.genre == "cellule":
        if valeur.nombre < 0:
            negative = dit or signe or mots.DESSOUS.search(phrase) or mots.ECART.search(phrase)
            return dit > 0 or not negative
        seule = len(lecture.phrase(nombre.debut).figures) == 1 and not colonne.signee
        if (
            seule
            and mots.MOUVEMENT.search(nombre.avant)
            and colonne.precedentes(valeur.cellules[0][1])
        ):
            return not mots.DESSOUS.search(" ".join(colonne.mots))  # A level told as a change.
        # Under ABS, or in a column of losses, a positive value may be a fall.
        ambigue = colonne.formule.sans_signe or mots.DESSOUS.search(" ".join(colonne.mots))
        return valeur.nombre > 0 > dit and bool(colonne.signee or signe) and not ambigue
    if nombre.unite == "fois" and len(valeur.cellules) == 2:
        moindre = nombre.apres.startswith((" moins", " less", " fewer"))
        return _sujet(lecture, nombre, *valeur.cellules) == valeur.cellules[not moindre]
    if valeur.genre not in ("ecart", "variation"):
        # What is told as a rise or a fall is no total and no share.
        return tape and bool(dit) and (dit * valeur.nombre < 0 or valeur.genre == "part")
    premiere, *autres = valeur.cellules
    sujet = _sujet(lecture, nombre, premiere, autres[0]) if len(autres) == 1 else premiere
    inverse = sujet not in (None, premiere)
    if inverse and (tape or valeur.genre == "variation"):
        return True
    if dit and (sujet or tape):
        return dit * valeur.nombre * (-1 if inverse else 1) < 0
    chiffres = len(f"{nombre.valeur:.15g}".replace(".", "").strip("0"))
    citees = set(valeur.cellules) <= set(lecture.entiere.cellules)
    precis = chiffres + citees >= _CHIFFRES_PROBANTS and (citees or valeur.genre == "ecart")
    motifs = (mots.ECART, mots.RELIQUAT, mots.TENDANCE, mots.COMPARATIF)
    return tape and not (precis or any(motif.search(phrase) for motif in motifs))


def _sujet(lecture: Lecture, nombre: NombreEcrit, a: Cellule, b: Cellule) -> Cellule | None:
    """Of two cells, the one that is said to be above or below the other."""
    debut, fin = (colonne.periode(ligne) for colonne, ligne in (a, b))
    proposition = lecture.proposition(nombre.debut)
    recente = None if not debut or not fin or debut == fin else b if debut < fin else a
    reperes = [r for r in lecture.phrase(nombre.debut).reperes if est_sien(r, a) != est_sien(r, b)]
    ici = [repere for repere in reperes if repere.debut in proposition]
    suivants = [r for r in ici if r.debut > nombre.debut and nombre.unite == "fois"][-1:]
    if bases := [*filter(lecture.est_un_terme, ici), *suivants]:
        return b if est_sien(bases[0], a) else a
    avant = [repere for repere in ici if repere.debut < nombre.debut]
    if recente and not (len(avant) == 1 and mots.SENS_APRES.match(lecture.autour(nombre)[1])):
        return recente
    if avant := avant or reperes * (len(reperes) == 1):
        return a if est_sien(avant[0], a) else b
    cibles = [cellule for cellule in (a, b) if est_une_cible(cellule[0])]
    return (b if cibles == [a] else a) if len(cibles) == 1 else None

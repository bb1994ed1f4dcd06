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
    (colonne, ligne), phrase = valeur.cellules[0], lecture.phrase(nombre.debut).mots
    if dit > 0 > signe:
        return True
    if valeur.genre == "cellule" and colonne.formule.sens < 0:
        # Its own sign says the opposite of what happened, unless it is told as a mere gap.
        return (dit or signe * (not mots.ECART.search(phrase))) * valeur.nombre > 0
    dit = (signe if tape else max(signe, 0)) or dit
    if valeur.genre == "cellule" and valeur.nombre < 0:
        negative = dit or signe or mots.DESSOUS.search(phrase) or mots.ECART.search(phrase)
        return dit > 0 or not negative
    if valeur.genre == "cellule":
        # Under ABS, or in a column of losses, a positive value may be a fall.
        ambigue = not colonne.formule.sens or mots.DESSOUS.search(" ".join(colonne.mots))
        seule = len(lecture.phrase(nombre.debut).figures) == 1
        change = seule and mots.MOUVEMENT.search(nombre.avant) and colonne.precedentes(ligne)
        if not colonne.signee and (change or mots.DE_PLUS_QUE.match(nombre.apres)):
            return not ambigue  # A level told as a change or as a gap.
        return valeur.nombre > 0 > dit and bool(colonne.signee or signe) and not ambigue
    premiere, derniere = valeur.cellules[0], valeur.cellules[-1]
    # The total of one column is only ever set against a mark.
    duel = len(valeur.cellules) == 2 or colonne is not derniere[0]
    sujet = _sujet(lecture, nombre, premiere, derniere) if duel else premiere
    if nombre.unite == "fois":
        moindre = nombre.apres.startswith((" moins", " less", " fewer"))
        return duel and sujet == (premiere if moindre else derniere)
    if valeur.genre not in ("ecart", "variation"):
        # What is told as a rise or a fall is no total and no share.
        return tape and bool(dit) and (dit * valeur.nombre < 0 or valeur.genre == "part")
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
    ici = ici or [r for r in reperes if r.racines and len(reperes) == 1 and lecture.est_un_terme(r)]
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

"""Whether a figure is told the way it goes: a rise as a rise, a lead as the leader's."""

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, est_sien
from garde_fous.reponse.signification import est_une_cible, moins_vaut_mieux

# With fewer significant digits, a typed difference must be told as one: it could be chance.
_CHIFFRES_PROBANTS = 4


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
        return bool(dit) and tape and (dit * valeur.nombre < 0 or valeur.genre == "part")
    inverse = sujet not in (None, premiere)
    if inverse and (tape or valeur.genre == "variation"):
        return True
    # To gain on a delay, or to be ahead on it, is to have less.
    merite = mots.MERITE.search(" ".join(lecture.autour(nombre))) and moins_vaut_mieux(colonne)
    if dit and (sujet or tape):
        return dit * valeur.nombre * (-1 if inverse else 1) < 0 and not merite
    return tape and not _probant(lecture, nombre, valeur)


def _probant(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
    """Whether a typed gap or change that has no sign is told as one, or is too exact for chance."""
    if nombre.unite == "part":
        return bool(mots.TENDANCE.search(lecture.proposition(nombre.debut).mots))
    (a, _), (b, _) = valeur.cellules[0], valeur.cellules[-1]
    avant, suite = lecture.autour(nombre)[0], " ".join([*nombre.apres.split()[:3], ""])
    # `78 of 1,066` is what another column leaves of that whole.
    libre = not Passage(lecture, lecture.avec_son_titre(nombre.debut, 0), nombre.debut).reperes
    exact = nombre.chiffres + libre >= _CHIFFRES_PROBANTS or (
        a is not b and mots.SUR.match(f" {suite}")
    )
    # `151 more, or 10%` says one thing twice.
    redite = any({*fait.cellules} == {*valeur.cellules} for _, fait in lecture.calculs)
    compare = mots.COMPARATIF.search(
        suite + lecture.phrase(nombre.debut).mots * avant.endswith((" de ", " by "))
    )
    dit = suite if mots.NIVEAU.search(avant) else lecture.phrase(nombre.debut).mots
    annonce = any(motif.search(dit) for motif in (mots.TENDANCE, mots.ECART, mots.RELIQUAT))
    return bool((exact and valeur.genre == "ecart") or redite or compare or annonce)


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

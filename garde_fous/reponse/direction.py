"""Whether a figure is told the way it goes: a rise as a rise, a lead as the leader's."""

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, est_sien
from garde_fous.reponse.signification import est_une_cible, sens_favorable

# With fewer significant digits, a typed difference must be told as one: it could be chance.
_CHIFFRES_PROBANTS = 4


def a_contresens(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur, *, tape: bool) -> bool:
    """`tape` is False for a figure that code wrote, whose minus is not the model's word."""
    dit, signe = lecture.sens(nombre), {"+": 1, "-": -1}.get(nombre.signe, 0)
    (colonne, ligne), phrase = valeur.cellules[0], lecture.phrase(nombre.debut)
    if valeur.genre == "cellule" and colonne.formule.sens < 0:
        # Its own sign says the opposite of what happened, unless it is told as a mere gap.
        return (dit or signe * (not mots.ECART.search(phrase.mots))) * valeur.nombre > 0
    dit = (signe if tape and dit <= 0 else max(signe, 0)) or dit
    if valeur.genre == "cellule" and valeur.nombre < 0:
        return dit > 0 or not (dit or signe or mots.DESSOUS.search(phrase.mots))
    if valeur.genre == "cellule":
        # Under ABS, or in a column of losses, a positive value may be a fall.
        if not colonne.formule.sens or mots.DESSOUS.search(" ".join(colonne.mots)):
            return False
        change = mots.MOUVEMENT.search(nombre.avant) and colonne.precedentes(ligne)
        niveau = (change and phrase.figures == [nombre]) or mots.DE_PLUS_QUE.match(nombre.apres)
        return valeur.nombre > 0 > dit if colonne.signee or signe else bool(niveau)
    premiere, derniere = valeur.cellules[0], valeur.cellules[-1]
    # The total of one column is only ever set against a mark.
    duel = len(valeur.cellules) == 2 or colonne is not derniere[0]
    sujet = _sujet(lecture, nombre, premiere, derniere) if duel else premiere
    if nombre.unite == "fois":
        moindre = nombre.apres.startswith((" moins", " less", " fewer"))
        return sujet == (premiere if moindre else derniere)
    if valeur.genre not in ("ecart", "variation"):
        return tape and bool(dit) and valeur.genre == "part"  # A rise or a fall is no share.
    inverse = sujet not in (None, premiere)
    if inverse and (tape or valeur.genre == "variation"):
        return True
    if dit and (sujet or tape):
        # To gain on a delay, or to be ahead on it, is to have less.
        subie = sens_favorable(colonne) < 0 or "temps" in (colonne.unite_de_mesure or ())
        merite = subie and mots.MERITE.search(" ".join(lecture.autour(nombre)))
        return dit * valeur.nombre * (-1 if inverse else 1) < 0 and not merite
    return tape and not _probant(lecture, nombre, valeur)


def _probant(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
    """Whether a typed gap or change that has no sign is told as one, or is too exact for chance."""
    phrase, suite = lecture.phrase(nombre.debut).mots, " ".join([*nombre.apres.split()[:3], ""])
    # Just after a label, it would be taken for that row's cell.
    libre = not Passage(lecture, lecture.avec_son_titre(nombre.debut, 0), nombre.debut).reperes
    exact = nombre.chiffres + libre >= _CHIFFRES_PROBANTS or mots.SUR.match(f" {suite}")
    # `151 more, or 10%` says one thing twice.
    redite = any({*fait.cellules} == {*valeur.cellules} for _, fait in lecture.calculs)
    compare = mots.COMPARATIF.search(suite + phrase * nombre.avant.endswith((" de ", " by ")))
    dit = suite if mots.NIVEAU.search(nombre.avant) else phrase
    annonce = any(motif.search(dit) for motif in (mots.TENDANCE, mots.ECART, mots.RELIQUAT))
    return bool((exact and valeur.genre == "ecart") or redite or compare or annonce)


def _sujet(lecture: Lecture, nombre: NombreEcrit, a: Cellule, b: Cellule) -> Cellule | None:
    """Of two cells, the one that is said to be above or below the other."""
    debut, fin = (colonne.periode(ligne) for colonne, ligne in (a, b))
    reperes = [r for r in lecture.phrase(nombre.debut).reperes if est_sien(r, a) != est_sien(r, b)]
    ici = [repere for repere in reperes if repere.debut in lecture.proposition(nombre.debut)]
    ici = ici or [r for r in reperes if r.racines and len(reperes) == 1 and lecture.est_un_terme(r)]
    suivants = [r for r in ici if r.debut > nombre.debut and nombre.unite == "fois"][-1:]
    if bases := [*filter(lecture.est_un_terme, ici), *suivants]:
        return b if est_sien(bases[0], a) else a
    if debut and fin and debut != fin:
        return b if debut < fin else a
    if avant := [r for r in ici if r.debut < nombre.debut] or reperes * (len(reperes) == 1):
        return a if est_sien(avant[0], a) else b
    cibles = [est_une_cible(colonne) for colonne, _ in (a, b)]
    return None if cibles[0] == cibles[1] else b if cibles[0] else a

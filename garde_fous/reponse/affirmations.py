"""Claims about rows, with or without a figure: who is first, what rose, how many pass a mark.

The predicate is worked out for every row, in each way that it can be read. The claim is false if
no reading holds for its subject, or if it sets a figure against something that no result holds.
"""

import re
from collections.abc import Iterator

from garde_fous.reponse import predicats
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.mesures import marques
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, lignes_nommees
from garde_fous.reponse.predicats import Affirmation, Verites

# How far a figure may be from the one that a question suggests, and still bear it out.
_ACCORD = 0.1
# A more precise figure is no mark, but a cell that may have been miscopied.
_CHIFFRES_D_UNE_MARQUE = 2
_PREDICATS = {
    mots.RANG: predicats.rang,
    mots.COMPARATIF: predicats.comparaison,
    mots.TENDANCE: predicats.tendance,
    mots.SIGNE: predicats.signe,
}


def affirmations_fausses(lecture: Lecture, *, classable: bool) -> Iterator[tuple[int, int]]:
    """Also gives its source to each count or loose bound that a true claim accounts for.

    `classable` is False if the answer divides cells: it may then rank by what no column shows.
    """
    for dite, mot, avis in _avis(lecture, classable=classable):
        if (False in avis and True not in avis) if avis else _sans_appui(dite, mot):
            bornes = [*mot.span(), *(n for repere in dite.sujets for n in repere[:2])]
            yield min(bornes), max(bornes)
        elif mot.re is mots.COMPARATIF and mots.MARQUE.search(dite.proposition.mots):
            sens = 1 if bool(mots.MOINDRE.search(mot[0])) == dite.niee else -1
            if (ecarts := _ecarts(lecture)) and all(ecart * sens < 0 for _, ecart in ecarts):
                yield mot.span()
    yield from ((f.debut, f.fin) for f in lecture.figures if f.borne and _borne_fausse(lecture, f))


def reponses_permises(question: Lecture) -> set[bool]:
    """Yes, no or both: the question is read as a claim, and tested like one."""
    tableaux = question.dossier.recents
    if mots.NEGATION.search(question.texte.net) or not tableaux:
        return {True, False}
    if not any(tableau.total for tableau in tableaux):
        return {False, bool(mots.TOUS.search(question.texte.net))}
    if ecarts := _ecarts(question):
        if sens := ecarts[0][0].borne or bool(mots.COMPARATIF.search(question.texte.net)):
            return {ecart * sens >= 0 for _, ecart in ecarts}
        cible = bool(mots.CIBLE.search(question.texte.net))  # It may be a floor or a ceiling.
        return {False, cible or any(abs(ecart) < _ACCORD for _, ecart in ecarts)}
    avis = {tient for *_, lot in _avis(question) for tient in lot if tient is not None}
    # `Up by 30%, like the margin?` may be denied for its figure, or for the other measure.
    simple = not question.figures and len(question.dossier.mesures) == 1
    return avis | (set() if simple else {False}) if avis else {True, False}


def _avis(
    lecture: Lecture, *, classable: bool = True
) -> Iterator[tuple[Affirmation, re.Match[str], list[bool | None]]]:
    """Each claim, and whether each reading of it holds."""
    for motif, predicat in [*_PREDICATS.items()][0 if classable else 2 :]:
        for mot in motif.finditer(lecture.sans_reperes) if lecture.dossier.recents else ():
            dites = [Affirmation(lecture, *mot.span(), t) for t in lecture.dossier.recents]
            avis = [_tient(dite, verites) for dite in dites for verites in predicat(dite, mot)]
            yield dites[0], mot, _selon_ses_chiffres(dites[0], mot) or avis


def _ecarts(lecture: Lecture) -> list[tuple[NombreEcrit, float]]:
    """Each figure of the question, and how far above it a lone cell is, as a fraction."""
    return [
        (marque, sum(colonne.nombres.values()) / marque.valeur - 1)
        for marque, colonne in marques(lecture.dossier)
        if colonne.tableau.total == 1
        if not any(marque.vaut(seuil) for _, seuil in colonne.tableau.requete.filtres.seuils)
    ]


def _tient(dite: Affirmation, verites: Verites) -> bool | None:
    """Whether one reading of the predicate holds for its subject; None if it has none."""
    lecture, tableau = dite.lecture, dite.tableau
    sujet = Passage(lecture, dite.proposition.debut, dite.debut)
    autres = mots.AUTRES.search(sujet.mots)
    exclus = [r for r in lecture.reperes if r.fin <= sujet.debut] if autres else []
    exclus += (r for r in dite.phrase.reperes if mots.HORS.search(lecture.texte.avant(r.debut)))
    lignes = verites.keys() - lignes_nommees(exclus, tableau)
    visees = (nommees := lignes_nommees(dite.sujets, tableau) & lignes) or lignes
    vraies = {ligne for ligne in lignes if verites[ligne] != dite.niee}
    if mots.AUCUN.search(sujet.mots):
        return not any(verites[ligne] for ligne in visees)
    if mots.SAUF_UN.search(sujet.mots):
        return len(lignes - vraies) == 1
    for compte in dite.comptes:
        # `six sont en hausse`, `les trois dernières pèsent moins de 5 %`.
        dit = compte.valeur * (1 if compte.nu else len(lignes))
        if dit == len(vraies) or (compte.palmares and dit < len(vraies)):
            lecture.sources.setdefault(compte.debut, tableau.source("lignes"))
            return True
    if dite.comptes and dite.comptes[0].nu and dite.comptes[0].debut in sujet:
        return False
    if autres or mots.TOUS.search(dite.proposition.mots):
        return visees <= vraies
    designee = nommees or tableau.du_genre("temps") or len(lignes) == 1
    return bool(visees & vraies) if designee else None


def _selon_ses_chiffres(dite: Affirmation, mot: re.Match[str]) -> list[bool | None]:
    """In `more downtime, 147 against 463`, the two figures settle it."""
    suite = Passage(dite.lecture, dite.fin, dite.suite.fin)
    if mot.re is mots.SIGNE or mot.groupdict().get("cible") or len(suite.cellules) != 2:
        return []
    (a, ligne), (b, autre) = suite.cellules
    contre = mots.OPPOSITION.match(dite.lecture.squelette, suite.figures[0].fin)
    sens = predicats.sens_dit(dite, mot, a) - {0} if contre and a.comparable(b) else ()
    return [((a.nombres[ligne] - b.nombres[autre]) * s > 0) != dite.niee for s in sens]


def _sans_appui(dite: Affirmation, mot: re.Match[str]) -> bool:
    """For a claim that no rows can test: `en hausse` or `le meilleur mois` beside a lone figure."""
    lecture, cellules = dite.lecture, dite.phrase.cellules
    anodin = mot.re is mots.SIGNE or any(map(mot.groupdict().get, ("cible", "ordinal", "seul")))
    if anodin or not cellules or dite.phrase.calculee or cellules[0][0].tableau.total > 1:
        return False
    marque = _ecarts(lecture) or any(f.borne or f.unite == "part" for f in dite.phrase.figures)
    compare = len({*lecture.entiere.cellules}) > 1 or (marque and mot.re is mots.COMPARATIF)
    # In `56 customers signed up` or `the highest: 799`, the words only say what the figure is.
    portee = dite.suite if mot.re is mots.RANG else dite.proposition
    return not (compare or portee.cellules or cellules[0][0].signee)


def _borne_fausse(lecture: Lecture, borne: NombreEcrit) -> bool:
    """`sous les 500 €` must hold for the cells that it is about, near them or not."""
    source, avis = lecture.sources.get(borne.debut), []
    for taux in (f for f in lecture.figures if borne.unite == "part" and f.unite == "%"):
        if re.fullmatch(r" ?[:(] ?", lecture.squelette[borne.fin : taux.debut]):
            return (taux.valeur / 100 - borne.valeur) * borne.borne < 0  # `under half: 54%`.
    for tableau in lecture.dossier.recents:
        dite = Affirmation(lecture, borne.debut, borne.fin, tableau)
        collective = dite.comptes or mots.COLLECTIF.search(dite.proposition.mots)
        # `plus de 500` tells a quantity, which must be near its cell.
        marque = collective or not mots.QUANTITE.search(borne.avant)
        for verites in predicats.borne(dite, borne) if collective or not source else ():
            tient = _tient(dite, verites)
            avis.append(all(verites.values()) if tient is None else tient)
            if avis[-1] and (dite.comptes or (marque and borne.chiffres <= _CHIFFRES_D_UNE_MARQUE)):
                lecture.sources.setdefault(borne.debut, tableau.source("lignes"))
    return bool(avis) and not any(avis)

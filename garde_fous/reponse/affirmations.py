"""Claims about rows, with or without a figure: who is first, what rose, how many pass a mark.

The predicate is worked out for every row, in each way that it can be read. The claim is false if
no reading holds for its subject, or if it sets a figure against something that no result holds.
"""

import re
from collections.abc import Iterator
from itertools import groupby, product

from garde_fous.reponse import predicats
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.mesures import marques
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, lignes_nommees
from garde_fous.reponse.predicats import Affirmation, Verites

_ANODINS = ("cible", "ordinal", "seul")
# How far a figure may be from the one that a question suggests, and still bear it out.
_ACCORD = 0.1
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
    for motif, predicat in [*_PREDICATS.items()][0 if classable else 2 :]:
        for mot in motif.finditer(lecture.sans_reperes) if lecture.dossier.recents else ():
            dites = [Affirmation(lecture, *mot.span(), t) for t in lecture.dossier.recents]
            avis = [_tient(dite, verites) for dite in dites for verites in predicat(dite, mot)]
            avis = _selon_ses_chiffres(dites[0], mot) or avis
            if (False in avis and True not in avis) if avis else _sans_appui(dites[0], mot):
                bornes = [*mot.span(), *(n for repere in dites[0].sujets for n in repere[:2])]
                yield min(bornes), max(bornes)
    for borne in lecture.figures:
        if borne.borne and _borne_fausse(lecture, borne):
            yield borne.debut, borne.fin
    yield from _verdicts_faux(lecture)


def reponse_attendue(question: Lecture) -> bool | None:
    """Yes or no, where the question makes one claim and every reading of it agrees."""
    if mots.NEGATION.search(question.texte.net):
        return None
    if all(not tableau.total for tableau in question.dossier.recents):
        return (
            False if question.dossier.recents and not mots.TOUS.search(question.texte.net) else None
        )
    avis = {
        _tient(dite, verites)
        for (motif, predicat), tableau in product(_PREDICATS.items(), question.dossier.recents)
        for mot in motif.finditer(question.sans_reperes)
        for dite in [Affirmation(question, *mot.span(), tableau)]
        for verites in predicat(dite, mot)
    } - {None}
    # `Up by 30%, like the margin?` may be denied for its figure, or for the other measure.
    simple = not question.figures and len(question.dossier.mesures) == 1
    return avis.pop() if len(avis) == 1 and (simple or False in avis) else None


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
    possibles = {len(vraies)}
    if mots.DE_SUITE.search(dite.proposition.mots):
        possibles = {sum(suite) for _, suite in groupby(i in vraies for i in sorted(lignes))}
    for compte in dite.comptes:
        # `six sont en hausse`, `les trois dernières pèsent moins de 5 %`.
        dit = compte.valeur * (1 if compte.nu else len(lignes))
        if dit in possibles or (compte.palmares and dit < len(vraies)):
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
    cellules = Passage(dite.lecture, dite.fin, dite.suite.fin).cellules
    if (
        mot.re is mots.SIGNE
        or mot.groupdict().get("cible")
        or len(cellules) != 2
        or not dite.lecture.opposees(dite.fin)
    ):
        return []
    (a, ligne), (b, autre) = cellules
    ecart, sens = a.nombres[ligne] - b.nombres[autre], predicats.sens_dit(dite, mot, a) - {0}
    return [(ecart * s > 0) != dite.niee for s in sens if a.comparable(b) and not a.signee]


def _sans_appui(dite: Affirmation, mot: re.Match[str]) -> bool:
    """For a claim that no rows can test: `en hausse` or `le meilleur mois` beside a lone figure."""
    lecture, cellules = dite.lecture, dite.phrase.cellules
    if not cellules or dite.phrase.calculee or any(map(mot.groupdict().get, _ANODINS)):
        return False
    colonne = cellules[0][0]
    if colonne.tableau.total > 1 or colonne.signee or dite.niee or mot.re is mots.SIGNE:
        return False
    if mot.re is mots.RANG:
        return not colonne.tableau.requete.classee
    compare = any(c is not colonne for c, _ in lecture.entiere.cellules)
    bornes = [f for f in dite.phrase.figures if f.borne or f.unite == "part"]
    marque = mot.re is mots.COMPARATIF and (bornes or any(marques(lecture.dossier)))
    # In `56 customers signed up`, the word is part of what is counted.
    return not (compare or marque or dite.proposition.cellules)


def _borne_fausse(lecture: Lecture, borne: NombreEcrit) -> bool:
    """`sous les 500 €` must hold for the cells that it is about, near them or not."""
    source, avis = lecture.sources.get(borne.debut), []
    for taux in (f for f in lecture.figures if borne.unite == "part" and f.unite == "%"):
        if re.fullmatch(r" ?[:(] ?", lecture.squelette[borne.fin : taux.debut]):
            return (taux.valeur / 100 - borne.valeur) * borne.borne < 0  # `under half: 54%`.
    if source and source.origine not in ("cellule", "calcul"):
        return False
    for tableau in lecture.dossier.recents:
        dite = Affirmation(lecture, borne.debut, borne.fin, tableau)
        collective = dite.comptes or mots.COLLECTIF.search(dite.proposition.mots)
        for colonne, verites in predicats.borne(dite, borne) if collective or not source else ():
            tient = _tient(dite, verites)
            avis.append(all(verites.values()) if tient is None else tient)
            # A precise figure is no mark, but a cell that may have been miscopied.
            ronde = borne.chiffres <= _CHIFFRES_D_UNE_MARQUE
            if avis[-1] and (
                dite.comptes or (ronde and (collective or not mots.QUANTITE.search(borne.avant)))
            ):
                lecture.sources.setdefault(borne.debut, tableau.source("lignes"))
    return bool(avis) and not any(avis)


def _verdicts_faux(lecture: Lecture) -> Iterator[tuple[int, int]]:
    """To a question that gives a figure: an opening yes or no, `objectif atteint`, `even more`."""
    faces = [
        (marque, sum(colonne.nombres.values()) / marque.valeur - 1)
        for marque, colonne in marques(lecture.dossier)
        if colonne.tableau.total == 1
        if not any(marque.vaut(seuil) for _, seuil in colonne.tableau.requete.filtres.seuils)
    ]
    if not faces or mots.NEGATION.search((demande := faces[0][0]).avant):
        return
    ecarts = [ecart for _, ecart in faces]
    sens = demande.borne or bool(
        mots.CIBLE.search(demande.texte.net) or demande.avant.endswith("top ")
    )
    if oui := mots.OUI_OU_NON.match(lecture.texte.net):
        if sens and all((ecart * sens >= 0) != bool(oui["oui"]) for ecart in ecarts):
            yield oui.span()
        if not sens and oui["oui"] and min(map(abs, ecarts)) > _ACCORD:
            yield oui.span()
    for mot in mots.COMPARATIF.finditer(lecture.squelette):
        dite = Affirmation(lecture, *mot.span(), lecture.dossier.recents[0])
        au_dessus = bool(mots.MOINDRE.search(mot[0])) == dite.niee
        if mots.MARQUE.search(dite.proposition.mots) and all((e >= 0) != au_dessus for e in ecarts):
            yield mot.span()

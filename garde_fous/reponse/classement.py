"""Whether the row that an answer puts at one end of a result is there."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from data.catalogue.mots import racine
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import Repere, clause_de, designees
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import MOT, TexteLu, racines
from garde_fous.reponse.verdict import Justification

_FIN = r"(?= ?(?:[,.;:()\n]|$)| (?:de|d'|en|avec|est|in|with|of|and|et)\b)"
# Those that speak of time, and words that only end alike.
_FAUX_SUPERLATIFS = "lat|new|old|earli|inter|requ|sugg|harv|inv|for|cont|mod|hon|[a-z]+[hd]w"
# `haut` and `bas` speak of the value; `tete` and `queue` of merit, for which less may be better.
# Any other superlative, whatever its adjective, at least puts its row at one end or the other.
_RANG = mots.parmi(
    r"(?P<haut>l[ea] plus (?:eleve|fort|gros|grand|important|haut|frequent|vendu)[a-z]*"
    rf"|le plus{_FIN}|highest|largest|biggest|busiest|greatest|the most{_FIN})"
    r"|(?P<bas>l[ea] plus (?:faible|bas|basse|petite?|rare)"
    rf"|le moins{_FIN}|lowest|smallest|fewest|quietest|weakest|the least{_FIN})"
    r"|(?P<tete>en tete|domine(?:nt)?|meilleure?|best|(?:numero|number) (?:un|one)|top(?![ -]?\d)"
    rf"|leading|leads{_FIN}|(?P<premier>premiere?|first))"
    r"|(?P<queue>ferme la marche|pire|worst|(?P<dernier>derniere?|last))"
    r"|(?:(?:l[ea]|[nv]otre|s[ao]n?) (?:plus|moins|mieux)|the (?:most|least))(?! (?:recent|ancien))"
    rf"|(?!(?:{_FAUX_SUPERLATIFS})est)[a-z]{{3,}}est"
)
_PLACE = re.compile(r" ?(?:[,.;:()\n]|$)| (?:place|position|rang|avec|with)\b")
# The claim is then about some of the rows only, or is denied.
_RESTRICTION = mots.parmi(
    r"deuxieme|seconde?|troisieme|third|apres|derriere|hors|sauf|parmi|among|after|behind|exclu\w+"
    r"|apart|except|ensuite|next|suivante?|autres?|other|pas|not|ni|une? des|one of|ces?|cette"
)
_LIEN = re.compile(r"[^,;:()]*(?:,? (?:avec|with|at|a) [a-z ]*| ?[(:] ?)")


def rangs_usurpes(
    texte: TexteLu,
    reperes: list[Repere],
    tableaux: list[ResultatLu],
    chiffres: Mapping[int, Justification],
) -> Iterator[tuple[int, int]]:
    """Each label, with its claim, that every result able to tell contradicts.

    `chiffres` are the answer's figures, by position: one that backs a claim gives its column.
    """
    net = texte.net
    for rang in _RANG.finditer(texte.reste):
        debut, fin = texte.bornes_de_phrase(rang.start())
        gauche, droite = clause_de(texte, *rang.span())
        if _RESTRICTION.search(net, debut, droite) or mots.SENS.search(texte.reste, gauche, droite):
            continue
        sujets = [r for r in reperes if gauche <= r.debut < droite] or [
            r for r in reperes if r.debut > droite and net[droite : r.debut].strip() == ":"
        ]
        suivants = (place for place in sorted(chiffres) if rang.end() <= place < fin)
        place = next((p for p in suivants if chiffres[p].origine == "cellule"), 0)
        preuve = chiffres[place] if place and _LIEN.fullmatch(net, rang.end(), place) else None
        avis = [_avis(rang, sujets, tableau, texte, preuve) for tableau in tableaux]
        if False in avis and True not in avis:
            bornes = [*rang.span(), *(borne for sujet in sujets for borne in sujet[:2])]
            yield min(bornes), max(bornes)


def _avis(
    rang: re.Match[str],
    sujets: list[Repere],
    tableau: ResultatLu,
    texte: TexteLu,
    preuve: Justification | None,
) -> bool | None:
    """None when this result cannot tell."""
    nommes = {axe: lignes for axe in tableau.axes if (lignes := designees(sujets, axe))}
    mesures = [mesure for mesure in tableau.du_genre("mesure") if mesure.nombres]
    if not (nommes and mesures) or (tableau.total == 1 and not tableau.coupe):
        return None
    # Beside a name, a year or a category only says among which rows it stands first.
    axe = max(nommes, key=lambda axe: (axe.genre != "temps", len(set(_valeurs(axe).values()))))
    if rang["premier"] or rang["dernier"]:
        suivant = racine([*MOT.findall(texte.apres(rang.end())), ""][0])
        if axe.genre == "temps" or not (suivant in axe.mots or _PLACE.match(texte.net, rang.end())):
            return None
    siennes = nommes[axe]
    if preuve and any(preuve == mesure.source(i) for mesure in mesures for i in siennes):
        dits = set(racines(texte.net[slice(*clause_de(texte, *rang.span()))]))
        mesures = [m for m in mesures if m.position == preuve.colonne or m.mots & dits]
    return any(_est_extreme(rang, siennes, axe, mesure) for mesure in mesures)


def _valeurs(axe: ColonneDuResultat) -> dict[int, str]:
    return {ligne: str(axe.cellules.get(ligne)) for ligne in axe.tableau.lignes}


def _est_extreme(
    rang: re.Match[str], siennes: set[int], axe: ColonneDuResultat, mesure: ColonneDuResultat
) -> bool:
    """Among all the rows, within one value of another axis, or once those are added up."""
    tableau, nombres, noms = mesure.tableau, dict(mesure.nombres), _valeurs(axe)
    groupes: dict[Any, dict[int, float]] = {None: nombres}
    for autre in tableau.colonnes:
        if autre is not axe and autre.genre != "mesure":
            for ligne, nombre in nombres.items():
                groupes.setdefault((autre, str(autre.cellules.get(ligne))), {})[ligne] = nombre
    groupes["totaux"] = {
        ligne: sum(n for i, n in nombres.items() if noms[i] == noms[ligne]) for ligne in nombres
    }
    merite = rang["tete"] or rang["queue"]
    choix = [max if rang["haut"] or rang["tete"] else min]
    formule = mesure.formule
    taux = mesure.unite == "%" or 100 in formule.facteurs | formule.constantes
    duree = mesure.unite_de_mesure and mesure.unite_de_mesure.dimension == "temps"
    if not rang.lastgroup or (merite and (taux or duree or formule.difference)):
        choix = [min, max]
    elif merite and list(nombres.values()) == sorted(nombres.values()) and len(nombres) > 2:
        # Sorted upwards on purpose: the cheapest or the quickest comes first.
        bout = 0 if rang["tete"] else tableau.total - 1
        if bout in siennes and axe.genre != "temps":
            return True
    return any(
        groupe.get(ligne) == extreme(groupe.values())
        for cle, groupe in groupes.items()
        if cle is None or len(groupe) > 1
        for extreme in choix
        for ligne in siennes
    )

"""Whether the row that an answer calls the first or the last is so in the result."""

import re
from collections.abc import Iterator
from typing import Any

from data.catalogue.mots import racine
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import TEMPS, Repere
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import MOT, TexteLu, racines

_FIN = r"(?= ?(?:[,.;:()\n]|$)| (?:de|d'|en|avec|est|in|with|of|and|et)\b)"
# `haut` and `bas` speak of the value; `tete` and `queue` of merit, for which less may be better.
_RANG = mots.parmi(
    r"(?P<haut>l[ea] plus (?:eleve|fort|gros|grand|important|haut|frequent|vendu)[a-z]*"
    rf"|le plus{_FIN}|highest|largest|biggest|busiest|greatest|the most{_FIN})"
    r"|(?P<bas>l[ea] plus (?:faible|bas|basse|petite?|rare)"
    rf"|le moins{_FIN}|lowest|smallest|fewest|quietest|weakest|the least{_FIN})"
    r"|(?P<tete>en tete|domine(?:nt)?|meilleure?|best|(?:numero|number) (?:un|one)|top(?![ -]?\d)"
    rf"|leading|leads{_FIN}|(?P<premier>premiere?|first))"
    r"|(?P<queue>ferme la marche|pire|worst|(?P<dernier>derniere?|last))"
)
_PLACE = re.compile(r" ?(?:[,.;:()\n]|$)| (?:place|position|rang|avec|with)\b")
# The claim is then about some of the rows only, or is denied.
_RESTRICTION = mots.parmi(
    r"deuxieme|seconde?|troisieme|third|apres|derriere|hors|sauf|parmi|among|after|behind|exclu\w+"
    r"|apart|except|ensuite|next|suivante?|autres?|other|pas|not|ni|une? des|one of|ces?|cette"
)
_PROPOSITION = re.compile(
    r"[,;:()|]| (?:et|and|devant|ahead|suivie?s?|followed|while|tandis|mais|but|puis|then|contre) "
)


def rangs_usurpes(
    texte: TexteLu, reperes: list[Repere], tableaux: list[ResultatLu]
) -> Iterator[tuple[int, int]]:
    """Each label, with its claim, that every result able to tell contradicts."""
    net = texte.net
    for rang in _RANG.finditer(net):
        debut, fin = texte.bornes_de_phrase(rang.start())
        coupures = [coupure.start() for coupure in _PROPOSITION.finditer(net, debut, fin)]
        gauche = max((c for c in coupures if c < rang.start()), default=debut)
        droite = min((c for c in coupures if c >= rang.end()), default=fin)
        if _RESTRICTION.search(net, debut, droite) or mots.SENS.search(net, gauche, droite):
            continue
        sujets = [r for r in reperes if gauche <= r.debut < droite] or [
            r for r in reperes if r.debut > droite and net[droite : r.debut].strip() == ":"
        ]
        avis = [_avis(rang, sujets, tableau, texte) for tableau in tableaux] if sujets else []
        if False in avis and True not in avis:
            yield min(sujets[0].debut, rang.start()), max(sujets[-1].fin, rang.end())


def _avis(
    rang: re.Match[str], sujets: list[Repere], tableau: ResultatLu, texte: TexteLu
) -> bool | None:
    """None when this result cannot tell."""
    nommes = {
        axe: lignes
        for axe in tableau.colonnes
        if (lignes := {i for i in axe.cellules for sujet in sujets if _designe(sujet, axe, i)})
    }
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
    return any(_est_extreme(rang, siennes, axe, mesure) for mesure in mesures)


def _designe(sujet: Repere, axe: ColonneDuResultat, ligne: int) -> bool:
    if sujet.axe == TEMPS:
        periode = axe.periodes.get(ligne) if axe.genre == "temps" else None
        return bool(periode and any(map(periode.croise, sujet.periodes)))
    return sujet.axe == axe.nom.lower() and sujet.racines == racines(str(axe.cellules[ligne]))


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
    if merite and (taux or mesure.duree or formule.difference):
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

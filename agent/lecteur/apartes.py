"""Words that say who asks and why, or that name the business itself. They change no figure."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agent.connaissance import Connaissance
from agent.lecteur.grammaire import est_petit, liste, sens_de, tournures_dans
from agent.lecteur.lien import Cible, Lien
from data.catalogue.lexique import concepts_de, equivalents_de, natures_de
from data.catalogue.mots import Jeton, mots_de, singulier

_NOMME = 0.03
_LE = "(l[ae]?s?|m(on|a|es)|no(tre|s)|monsieur|madame|the|my|our)"
# `La comptable me réclame`, at the start of a clause.
_DEMANDEUR = re.compile(
    rf"{_LE}( [a-z]+){{1,2}} ((me|nous) (demande|reclame)(nt)?|(m|nous) (a|ont) demande"
    r"|demande(?= (l|ce|comb))|veu(t|lent)|voudrai(t|ent)|a besoin"
    r"|would like|(is|are) asking|(has )?asked|asks|wants)\b"
)
# `Pour caler les plannings`, up to the end of its clause or to the request.
_BUT = re.compile(
    rf"((pour [a-z]+(er|re)|(je|on) prepare|i m preparing) {_LE}"
    rf"|pour {_LE} (reunion|comite|point|revue|bilan))( (?!20\d\d)\w+){{1,4}}?"
    r"(?=$| (il|je|j|merci|peux|pouvez) )|(morning|afternoon)$"
)
# What a business may call itself: `le CA de l'atelier`, `our fleet`.
_MAISONS = {"societe", "site", "agence", "magasin", "usine", "atelier", "entrepot", "hotel"}
_MAISONS |= {"restaurant", "clinique", "club", "ecole"}


def apartes(jetons: Sequence[Jeton], nommes: list[Lien]) -> Iterator[Lien]:
    """Clauses that say who wants the figure or what for, unless they name someone or something."""
    pauses = [rang for rang, jeton in enumerate(jetons) if jeton.pause or not rang]
    for debut, fin in pairwise([*pauses, len(jetons)]):
        clause = " ".join(jeton.mot for jeton in jetons[debut:fin])
        dit = _DEMANDEUR.match(clause) or _BUT.match(clause)
        if not dit or dit[0].count(" ") + 1 == len(jetons):
            continue
        aparte = Lien(debut, debut + dit[0].count(" ") + 1, Cible("aparte"), {"ignore": 0.01})
        cite = any(lien.cout < _NOMME and lien.chevauche(aparte) for lien in nommes)
        if not (cite or any(jeton.brut.istitle() for jeton in jetons[debut + 1 : aparte.fin])):
            yield aparte


def de_contexte(connaissance: Connaissance, jetons: Sequence[Jeton]) -> Iterator[Lien]:
    """Words that say why it is asked, or that name the business or the file itself."""
    mots = [jeton.mot for jeton in jetons]
    travail = {debut for debut, _fin, sens, _cout in tournures_dans(mots) if sens == "aparte"}
    for debut in (rang for rang, mot in enumerate(mots) if mot in liste("buts")):
        for fin in range(debut + 1, len(mots)):
            annee = mots[fin - 1] == "budget" and mots[fin].isdigit()
            if jetons[fin].pause or not (fin in travail or est_petit(mots[fin]) or annee):
                break
            if fin in travail or annee:
                yield Lien(debut, fin + 1, Cible("aparte"), {"ignore": 0.06})
    # With several tables, a title tells one from another.
    titres = [*connaissance.tables][:1] * (len(connaissance.tables) == 1)
    sujets = equivalents_de([m for m in mots_de(" ".join(titres)) if m not in liste("fichiers")])
    annonces = liste("annonces") | liste("superlatifs") | liste("selections")
    for rang, mot in enumerate(mots):
        if annonces & {*mots[max(0, rang - 2) : rang]}:
            continue
        defini = rang and mots[rang - 1] in liste("definis") and singulier(mot) == mot
        maison = defini and (concepts_de(mot) & _MAISONS or "maison" in sens_de(mot))
        # In `missions_honoraires`, the fees are no mere context.
        chiffre = "montants" in natures_de(concepts_de(mot)) and "port" not in concepts_de(mot)
        if maison or (equivalents_de([mot]) & sujets and not chiffre):
            yield Lien(rang, rang + 1, Cible("aparte"), {"ignore": 0.1})

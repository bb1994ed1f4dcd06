"""Links each span of a question to everything that it might mean, and picks sets that cover it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import combinations
from operator import itemgetter

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.lecteur.apartes import apartes, de_contexte
from agent.lecteur.arbitrage import departager
from agent.lecteur.budgets import relier_aux_budgets
from agent.lecteur.grammaire import est_petit, liste, sens_de
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.moments import NOMBRES, moments_dans, noms_du_calendrier
from agent.lecteur.mots_outils import VERBES, de_grammaire, est_une_capitale, inconnus
from agent.lecteur.noms import index_des_noms, index_des_valeurs
from data.catalogue.lexique import Unite, concepts_de, natures_de, traductions, unites
from data.catalogue.mots import Jeton, cle_de, singulier
from data.environnement import aujourdhui

COUVERTURES = 48
_SENS_PAR_SUITE = 7
# Of two covers that are otherwise equal, the one with fewer and longer links is better.
_PAR_LIEN = 0.02
_SUR = 0.2
_STATUTS = {"statut", "etape", "resultat", "sla", "paiement"}
_PARTICIPE = re.compile(r"(ée?s?|ed)$")
_NOM_D_ACTION = re.compile(r"(ions?|sons?|ments?|eries|ery)$")
_DEBUTS = {"creation", "emission", "reception", "declaration"}
_CHANGEMENTS = {"hausse", "baisse", "variation", "tendance"}
_CONTRE_SON_CONTRAIRE = re.compile(r"(vs|versus|v|/|et|ou|and|or|contre) (non|hors|sans|not|no)")
_ANNEE = re.compile(r"(19|20)\d\d")
_MULTIPLES = {"k": 1e3, "mille": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "keur": 1e3}
_MONNAIES = {"€", "$", "£", "eur", "euros"}
_UN_OU_ZERO = ("un", "une", "one", "once", "zero")
# A comma before three digits sets thousands apart in English, and decimals in French.
_MILLIERS = re.compile(r"(?<=[1-9])(,(?=\d{3}\b))|(?<=\d\d)(,(?=\d{3}\b))")
_Suite = tuple[Lien, ...]


def lier(
    connaissance: Connaissance, jetons: Sequence[Jeton], appris: Mapping[str, Cible]
) -> list[Lien]:
    """`appris` are the words that this analyst has explained."""
    mots = [jeton.mot for jeton in jetons]
    # `Part` is a share before it is the English for a component.
    traduites = (
        u for u in traductions(mots) if u.fin > u.debut + 1 or "part" not in sens_de(mots[u.debut])
    )
    dites = [*unites(mots), *traduites, *_soudures(mots), *_sigles(jetons)]
    places = (_selon_sa_place(lien, jetons) for lien in _nommes(connaissance, mots, dites))
    nommes = [_hors_expression(lien, dites) for lien in places if lien]
    liens = [
        *nommes,
        *_sortes(connaissance, mots, nommes),
        *_privatifs(connaissance, mots, nommes),
        *_appris(mots, appris),
        *de_grammaire(jetons, nommes),
        *de_contexte(connaissance, jetons),
        *apartes(jetons, nommes),
        *_contraires(mots, nommes),
        *_millesimes(connaissance, mots, nommes),
        *_nombres(mots),
        *_calendaires(mots, connaissance),
    ]
    liens = relier_aux_budgets(connaissance, jetons, liens)
    return _elaguer([*departager(liens, connaissance), *inconnus(jetons, liens)])


def _nommes(connaissance: Connaissance, mots: Sequence[str], dites: list[Unite]) -> list[Lien]:
    return [*index_des_noms(connaissance).liens(mots, dites), *_valeurs(connaissance, mots, dites)]


def _hors_expression(lien: Lien, dites: list[Unite]) -> Lien:
    """In `chiffre d'affaires`, `affaires` are no deals: a set phrase holds its words."""
    coupe = any(
        unite.concepts and unite.debut <= lien.debut and lien.fin <= unite.fin
        for unite in dites
        if unite.fin - unite.debut > lien.longueur
    )
    return lien.doutant(synonyme=lien.synonyme + 0.08) if coupe else lien


def _soudures(mots: Sequence[str]) -> Iterator[Unite]:
    """`e mail` is `email`, and `CC 150` `CC150`. `CA en` is not `Caen`."""
    for debut in (rang for rang in range(len(mots) - 1) if mots[rang + 1] not in ("en", "de")):
        yield Unite(debut, debut + 2, {f"m:{singulier(mots[debut] + mots[debut + 1])}": 0.99})


def _sigles(jetons: Sequence[Jeton]) -> Iterator[Unite]:
    """`TO` may be a `Tour-opérateur`, where `to` is a small word and `CA` has its own meaning."""
    for rang, jeton in enumerate(jetons):
        if (jeton.brut.isupper() or not sens_de(jeton.mot)) and not concepts_de(jeton.mot) - {
            "postal"
        }:
            yield Unite(rang, rang + 1, {f"s:{jeton.mot}": 1})


def _millesimes(
    connaissance: Connaissance, mots: Sequence[str], nommes: list[Lien]
) -> Iterator[Lien]:
    """`Récolte 2025` is a value of that column, and no calendar year."""
    for lien in (lien for lien in nommes if lien.est("axe") and lien.cout < _SUR):
        valeurs = connaissance.vu(connaissance.catalogue.axes[lien.nom]).valeurs
        for rang in (lien.debut - 1, lien.fin):
            annee = "".join(mots[max(rang, 0) : rang + 1])
            if _ANNEE.fullmatch(annee) and annee in valeurs:
                cible = Cible("valeur", lien.nom, lien.table, x.Parmi(lien.nom, (annee,)))
                yield Lien(min(rang, lien.debut), max(rang + 1, lien.fin), cible, lien.doutes)


def _sortes(connaissance: Connaissance, mots: Sequence[str], nommes: list[Lien]) -> Iterator[Lien]:
    """`Type de contrat` and `contract type` are the values of a column named `Contrat`."""
    for lien in nommes:
        if lien.est("axe") and connaissance.catalogue.axes[lien.nom].role == "categorie":
            for debut, fin, sorte in _avec_sa_sorte(mots, lien):
                # Not where a column is called `Type`, or `Type contrat`.
                prise = any(
                    a.longueur > 1 or mots[sorte] != "type" or not a.cout
                    for a in nommes
                    if a.est("axe") and a.nom != lien.nom and a.couvre(sorte) and a.cout < 0.15
                )
                yield replace(lien.doutant(tournure=0.05 + 0.3 * prise), debut=debut, fin=fin)


def _avec_sa_sorte(mots: Sequence[str], lien: Lien) -> Iterator[tuple[int, int, int]]:
    """The longer span, and where the word for a kind stands in it."""
    avant = [*map(singulier, mots[max(0, lien.debut - 2) : lien.debut])]
    if avant[1:] in (["de"], ["d"], ["of"]) and avant[0] in liste("sortes"):
        yield lien.debut - 2, lien.fin, lien.debut - 2
    if singulier("".join(mots[lien.fin : lien.fin + 1])) in ("type", "level", "method"):
        yield lien.debut, lien.fin + 1, lien.fin


def _privatifs(
    connaissance: Connaissance, mots: Sequence[str], nommes: list[Lien]
) -> Iterator[Lien]:
    """`Unassigned` and `invendu` are the opposite of what is left without their prefix."""
    for rang, mot in enumerate(mots):
        reste = re.fullmatch(r"(?:un|in|im|non)(\w{4,})", mot)
        if not reste or any(lien.couvre(rang) and lien.cout < _SUR for lien in nommes):
            continue
        for lien in _nommes(connaissance, [reste[1]], [*unites([reste[1]])]):
            axe = connaissance.catalogue.axes[lien.nom] if lien.est("axe", "date") else None
            vide = axe and connaissance.profil(axe.table).part_vide(axe.colonne)
            if lien.est("valeur") or vide:
                condition = x.Vide(lien.nom) if vide else x.nier(lien.formule)
                cible = Cible("valeur", lien.nom, lien.table, condition)
                yield Lien(rang, rang + 1, cible, lien.doutes).doutant(tournure=0.05)


def _contraires(mots: Sequence[str], nommes: list[Lien]) -> Iterator[Lien]:
    """`Membres vs non-membres` asks for both sides of a flag."""
    for un, autre in combinations((a for a in nommes if a.est("axe") and a.cout < _SUR), 2):
        entre = " ".join(mots[un.fin : autre.debut])
        if un.nom == autre.nom and _CONTRE_SON_CONTRAIRE.fullmatch(entre):
            yield Lien(un.fin, autre.fin, Cible("ou_non"))


def _appris(mots: Sequence[str], appris: Mapping[str, Cible]) -> Iterator[Lien]:
    for texte, cible in appris.items():
        cherches = texte.split()
        for debut in range(len(mots)):
            if [*map(singulier, mots[debut : debut + len(cherches)])] == cherches:
                yield Lien(debut, debut + len(cherches), cible, {"synonyme": -0.2})


def _valeurs(connaissance: Connaissance, mots: Sequence[str], dites: list[Unite]) -> Iterator[Lien]:
    """`casques` is every value that has the word, unless one is the word alone."""
    groupes: dict[tuple[int, int, str, bool], list[Lien]] = defaultdict(list)
    for lien in index_des_valeurs(connaissance).liens(mots, dites):
        groupes[lien.debut, lien.fin, lien.nom, isinstance(lien.formule, x.Non)].append(lien)
    for (debut, fin, nom, nie), voisins in groupes.items():
        meilleur = min(voisins, key=lambda lien: lien.cout)
        axe = connaissance.catalogue.axes[nom]
        vu = connaissance.vu(axe)
        marge = 0.11 if meilleur.incomplet else 0.02
        egaux = [lien for lien in voisins if lien.cout <= meilleur.cout + marge]
        parmi = (n for lien in egaux for n in lien.formule.parcourir() if isinstance(n, x.Parmi))
        valeurs = tuple(sorted({valeur for noeud in parmi for valeur in noeud.valeurs}))
        # A word that all of them have tells none apart.
        if len(valeurs) > 1 and len(valeurs) >= len(vu.valeurs) > 0:
            continue
        # What was cancelled is not unpaid.
        nulles = {v for m in connaissance.catalogue.mesures.values() for v in m.hors.get(nom, ())}
        condition = x.Parmi(nom, tuple(sorted({*valeurs, *nulles})) if nie else valeurs)
        cible = replace(meilleur.cible, formule=x.Non(condition) if nie else condition)
        plusieurs = 0.03 * (len(valeurs) > 1) + 0.15 * (len(valeurs) > 6)
        # Only a status is all that its opposite is not: `payé` says nothing of `Sans solde`.
        statut = concepts_de(axe.colonne) & _STATUTS
        # Where nearly all were delivered, `livraisons` are the rows.
        courante = 2 * sum(vu.valeurs.get(valeur, 0) for valeur in valeurs) > vu.remplies
        lignes = statut and courante and _NOM_D_ACTION.search(mots[fin - 1])
        # Whatever is not closed is `open`, though one of those statuses is `In progress`.
        ouverte = "encours" in concepts_de(" ".join(mots[debut:fin]))
        ouverte &= cle_de(" ".join(mots[debut:fin])) not in map(cle_de, valeurs)
        closes = groupes.get((debut, fin, nom, True), ()) if statut and ouverte and not nie else ()
        etroite = closes and len(vu.valeurs) > len({*valeurs, *nulles}) + len(closes)
        tournure = 0.25 * bool(lignes or etroite or (nie and not statut))
        yield replace(meilleur, cible=cible).doutant(suppose=plusieurs, tournure=tournure)


def _selon_sa_place(lien: Lien, jetons: Sequence[Jeton]) -> Lien | None:
    """A figure with few values is also an axis, but only in `par taux de TVA`."""
    if not lien.est("valeur") and any(jeton.virgule for jeton in jetons[lien.debut + 1 : lien.fin]):
        return None
    siens = jetons[lien.debut : lien.fin]
    # `Moyenne` and `médiane` are no other word for anything.
    if lien.synonyme > 0.045 and any(_est_une_fonction(j.mot) for j in siens):
        return None
    # In `croissance des commissions en %`, the percentage is that of the change.
    if siens[-1].mot == "%" and any(sens_de(jeton.mot).keys() & _CHANGEMENTS for jeton in jetons):
        return None
    if _PARTICIPE.search(siens[-1].brut) and _est_un_nom_de_chose(lien, siens[-1].mot):
        return lien.doutant(tournure=0.1)
    if len(siens) > 2 and siens[-2].brut == "a" and _PARTICIPE.search(siens[-1].brut):
        return None  # `L'équipe a posé` is no `Équipe pose`.
    # What `we opened` or `logged` need not be open or submitted still.
    avant = jetons[lien.debut - 1].mot if lien.debut else ""
    verbe = avant in ("we", "on", "nous") or (sens_de(siens[0].mot) and lien.cout > 0.03)
    if lien.est("valeur") and verbe and concepts_de(siens[0].mot) & _DEBUTS:
        return lien.doutant(tournure=0.25)
    if lien.est("valeur") and lien.synonyme and siens[0].mot in ("par", "per"):
        return lien.doutant(tournure=0.25)  # `Par an` is a series sooner than a yearly plan.
    # What is `à rapprocher` has not been yet.
    infinitif = lien.longueur == 1 and siens[0].brut.endswith("er") and lien.synonyme
    if lien.est("valeur") and infinitif and avant == "a":
        return replace(lien, cible=replace(lien.cible, formule=x.nier(lien.formule)))
    # A name is known by any of its words.
    if lien.est("valeur") and est_une_capitale(lien, jetons) and lien.synonyme < 0.035:
        lien = lien.doutant(incomplet=lien.incomplet / 2)
    if not lien.est("palier"):
        return _selon_la_graphie(lien, jetons)
    classe = any(jeton.mot in ("top", "best", "meilleurs") for jeton in jetons[: lien.debut])
    classe |= any("rang" in sens_de(jeton.mot) for jeton in jetons[: lien.debut])
    axe = replace(lien, cible=replace(lien.cible, sens="axe"), generique=False)
    axe = axe.doutant(tournure=0.3 * classe)
    return axe if avant in ("par", "by", "per", "chaque", "each") else None


def _est_une_fonction(mot: str) -> bool:
    return not sens_de(mot).get("moyenne", 1) or "mediane" in sens_de(mot)


def _est_un_nom_de_chose(lien: Lien, mot: str) -> bool:
    """`Livrés` hardly names deliveries, `lancés` a `Qté lancée`, or `facturé` a `Facture`."""
    sens, seul = concepts_de(mot), lien.longueur == 1
    if lien.est("mesure"):
        return seul and lien.incomplet > 0.05
    document = seul and "facture" in sens
    verbe = natures_de(sens) & {"evenements", "etats", "verbes"} or "expedition" in sens
    if lien.est("axe"):
        return document or bool((verbe or not sens) and lien.synonyme)
    return document and lien.est("valeur") and "type" in lien.nom


def _selon_la_graphie(lien: Lien, jetons: Sequence[Jeton]) -> Lien | None:
    """`Son` and `Est` are values by their capital, or where a small word makes no sense."""
    siens = jetons[lien.debut : lien.fin]
    if not lien.est("valeur", "axe", "mesure", "date") or not all(est_petit(j.mot) for j in siens):
        return lien
    if siens[-1].elide:
        return None
    avant = jetons[lien.debut - 1].mot if lien.debut else ""
    apres = jetons[lien.fin].mot if lien.fin < len(jetons) else "en"
    capitale = est_une_capitale(lien, jetons)
    accentue = siens[0].accentue and siens[0].mot not in ("a", "ete")
    acheve = est_petit(apres) or apres == "par" or apres.endswith(("u", "ue", "us", "ues"))
    nom = acheve and avant in ("de", "du", "le", "l", "of")
    nom |= avant in ("par", "by", "per", "chaque", "each", "which") and lien.est("axe")
    longue = len(siens[0].mot) > 4 and lien.synonyme < 0.05
    if capitale or nom or longue or (accentue and lien.est("valeur")):
        return lien
    return lien.doutant(tournure=0.35) if len(siens[0].mot) > 2 or siens[0].mot == "of" else None


def _nombres(mots: Sequence[str]) -> Iterator[Lien]:
    comparatifs = liste("autour_de_un")
    seuils = comparatifs | liste("autour_d_un_seuil")
    for rang, mot in enumerate(mots):
        chiffres = _MILLIERS.sub("", mot).replace(",", ".")
        if re.fullmatch(r"\d{1,15}(\.\d+)?", chiffres) or mot in NOMBRES:
            valeur = float(NOMBRES.get(mot) or chiffres)
            seuil = not seuils.isdisjoint(mots[max(0, rang - 3) : rang + 2])
            annee = (0.03 if seuil else 0.3) * bool(_ANNEE.fullmatch(mot))
            yield Lien(rang, rang + 1, Cible("nombre"), {"tournure": annee}, valeur)
            suivant = singulier("".join(mots[rang + 1 : rang + 2]))
            metres = suivant == "m" and not _MONNAIES & {*mots[max(0, rang - 1) : rang + 3]}
            if not metres and (multiple := _MULTIPLES.get(suivant)):
                yield Lien(rang, rang + 2, Cible("nombre"), {}, valeur * multiple)
        elif mot in _UN_OU_ZERO and {*mots[max(0, rang - 2) : rang + 2]} & comparatifs:
            yield Lien(rang, rang + 1, Cible("nombre"), {"tournure": 0.06}, mot != "zero")


def _calendaires(mots: Sequence[str], connaissance: Connaissance) -> Iterator[Lien]:
    jour = aujourdhui()
    for debut, fin, moment in moments_dans(mots, jour, min(jour, dernier_jour(connaissance))):
        yield Lien(debut, fin, Cible("periode"), moment=moment)
    jours = {nom: (str(rang + 1),) for nom, rang in noms_du_calendrier("days").items()}
    for debut in range(len(mots)):
        fin = debut + 1 + (mots[debut : debut + 2] in (["week", "end"], ["week", "ends"]))
        nom = singulier("".join(mots[debut:fin]))
        if dits := ("6", "7") if nom == "weekend" else jours.get(nom):
            cible = Cible("valeur", "jour_semaine", "", x.Parmi("jour_semaine", dits))
            yield Lien(debut, fin, cible, {"tournure": 0.08})


def dernier_jour(connaissance: Connaissance) -> date:
    """The last day on which a measure has rows."""

    def chercher() -> date:
        catalogue = connaissance.catalogue
        dates = {mesure.date for mesure in catalogue.mesures.values()} & catalogue.axes.keys()
        bornes = filter(None, (connaissance.couverture(catalogue.axes[nom]) for nom in dates))
        return max((fin for _debut, fin in bornes), default=date.max)

    return connaissance.retenir("dernier_jour", chercher)


def _elaguer(liens: list[Lien]) -> list[Lien]:
    par_suite: dict[tuple[int, int], dict[tuple[object, ...], Lien]] = defaultdict(dict)
    # Of a hundred columns with one name, those of the tables that other words name are kept.
    citees = Counter(lien.table for lien in liens)
    for lien in sorted(liens, key=lambda lien: (lien.cout, -citees[lien.table])):
        cle = (lien.sens, lien.nom, lien.table, lien.cible.formule)
        par_suite[lien.debut, lien.fin].setdefault(cle, lien)
    return [
        lien
        for siens in par_suite.values()
        for rang, lien in enumerate(siens.values())
        if rang < _SENS_PAR_SUITE or not lien.table
    ]


def couvertures(liens: Sequence[Lien], longueur: int, nombre: int = COUVERTURES) -> list[_Suite]:
    """The cheapest ways to give each word exactly one link."""
    par_debut: dict[int, list[Lien]] = defaultdict(list)
    for lien in liens:
        par_debut[lien.debut].append(lien)
    # From each word on: a cost, its links, and those of them that are no small words.
    suites: dict[int, list[tuple[float, _Suite, _Suite]]] = {longueur: [(0, (), ())]}
    for debut in reversed(range(longueur)):
        prolongees = (
            (cout + prix, (lien, *suite), plein + pleins)
            for lien in par_debut[debut]
            for prix in [lien.cout + _PAR_LIEN * (not lien.est("petit"))]
            for plein in [() if lien.est("petit", *VERBES) else (lien,)]
            for cout, suite, pleins in suites[lien.fin]
        )
        # Covers that differ only by how small words are cut up are one.
        distinctes: dict[_Suite, tuple[float, _Suite, _Suite]] = {}
        for prolongee in heapq.nsmallest(3 * nombre, prolongees, key=itemgetter(0)):
            distinctes.setdefault(prolongee[2], prolongee)
        suites[debut] = [*distinctes.values()][:nombre]
    return [suite for _cout, suite, _pleins in suites[0]]

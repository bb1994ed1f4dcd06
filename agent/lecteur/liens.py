"""Links each span of a question to everything that it might mean, and picks sets that cover it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.lecteur.budgets import relier_aux_budgets
from agent.lecteur.grammaire import est_petit, tournures_dans
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.moments import NOMBRES, moments_dans, noms_du_calendrier
from agent.lecteur.noms import index_des_noms, index_des_valeurs
from data.catalogue.lexique import Unite, concepts_de, unites
from data.catalogue.mots import Jeton, singulier
from data.environnement import aujourdhui

COUVERTURES = 48
_SENS_PAR_SUITE = 7
# Of two covers that are otherwise equal, the one with fewer and longer links is better.
_PAR_LIEN = 0.02
_SUR = 0.2
_STATUTS = {"statut", "etape", "resultat", "sla", "paiement"}
_OUBLIS = {"creux": 0.02, "action": 0.12}
_VERBE_INCONNU, _MOT_INCONNU = 0.22, 1.0
_MULTIPLES = {"k": 1e3, "mille": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "keur": 1e3}
_SUJETS = {"on", "nous", "avons", "we", "il", "elle", "ils", "elles", "ont", "they", "qui"}
_AUTOUR_DE_UN = {
    "plus",
    "moins",
    "than",
    "seul",
    "seule",
    "exactement",
    "exactly",
    "only",
    "zero",
    "superieur",
    "superieure",
}
_PREPOSITIONS = {
    "a",
    "au",
    "aux",
    "en",
    "par",
    "pour",
    "sur",
    "chez",
    "dans",
    "via",
    "by",
    "in",
    "at",
    "to",
    "from",
    "through",
    "with",
}
_CROISSANCES = ("grow", "grew", "increas", "rising", "progress", "croi", "augment")
_ANNONCES = {"combien", "nombre", "nb", "many", "par", "per", "by"}
_BUTS = {"pour", "for", "afin", "ahead", "avant", "prepare"}
# Senses of words that are as often a column's name.
_POLYVALENTS = (
    "argent",
    "grandeur",
    "duree",
    "somme",
    "part",
    "taux",
    "compte",
    "ecart",
    "effectif",
    "heure",
    "jour",
    "minute",
    "souvent",
    "aparte",
    "mois",
    "annee",
    "exercice",
    "semaine",
    "trimestre",
    "moyenne",
    "fois",
    "repartition",
    "tendance",
)
# Senses that only mean something at the start of a request, or in a clause of their own.
_HORS_LECTURE = ("ecrire", "aparte")


def lier(
    connaissance: Connaissance, jetons: Sequence[Jeton], appris: Mapping[str, Cible]
) -> list[Lien]:
    """`appris` are the words that this analyst has explained."""
    mots = [jeton.mot for jeton in jetons]
    dites = [*unites(mots), *_soudures(mots)]
    nommes = [
        *index_des_noms(connaissance).liens(mots, dites),
        *_regrouper(index_des_valeurs(connaissance).liens(mots, dites), connaissance),
    ]
    nommes = [lien for lien in (_selon_sa_place(lien, jetons) for lien in nommes) if lien]
    liens = [
        *nommes,
        *_privatifs(connaissance, mots, nommes),
        *_appris(mots, appris),
        *_de_grammaire(jetons, nommes),
        *_apartes(jetons),
        *_nombres(mots),
        *_calendaires(mots, connaissance),
    ]
    liens = [lien for lien in liens if not _double_une_entite(lien, nommes, connaissance)]
    liens = relier_aux_budgets(connaissance, jetons, liens)
    return _elaguer([*_departager(liens), *_inconnus(jetons, liens)])


def _double_une_entite(lien: Lien, nommes: list[Lien], connaissance: Connaissance) -> bool:
    """`Clients` are the rows of `Customer`, and not the values of its `Company`."""
    axes = connaissance.catalogue.axes
    return (
        lien.est("axe")
        and not axes[lien.nom].entite
        and any(
            (a.debut, a.fin, a.table) == (lien.debut, lien.fin, lien.table)
            for a in nommes
            if a.cout < lien.cout + 0.01
            if a.est("axe") and axes[a.nom].entite and axes[a.nom].colonne
        )
    )


def _departager(liens: list[Lien]) -> Iterator[Lien]:
    """The word itself beats its synonyms, and a whole name its parts, by more than they cost."""
    # `Employees` are the staff, and not those whose grade is `Employé`.
    noms = {(a.debut, a.fin) for a in liens if a.est("axe") and a.cout < 0.1}
    liens = [
        replace(a, doutes=a.doutes | {"tournure": 0.2})
        if a.est("valeur") and a.doutes.get("synonyme") and (a.debut, a.fin) in noms
        else a
        for a in liens
    ]
    meilleurs: dict[tuple[int, int], float] = {}
    for lien in liens:
        # A small word is as likely to be part of a name, and a verb to name a filter.
        if not (lien.est("petit", *_OUBLIS, *_POLYVALENTS) or _est_une_demi_date(lien)):
            suite = (lien.debut, lien.fin)
            meilleurs[suite] = min(lien.cout, meilleurs.get(suite, 9))
    longs = [
        lien
        for lien in liens
        if lien.fin - lien.debut > 1 and lien.cout < 0.16 and not lien.est(*_POLYVALENTS)
    ]
    chiffres = {
        (lien.debut, lien.fin): lien.cout
        for lien in sorted(liens, key=lambda a: -a.cout)
        if lien.est("mesure")
    }
    tournures = {(a.debut, a.fin) for a in liens if a.est("top", "flop", "jour") and not a.cout}
    outils = {(a.debut, a.fin) for a in liens if not (a.table or a.cout or a.est(*_POLYVALENTS))}
    for lien in liens:
        suite = (lien.debut, lien.fin)
        retard = lien.cout - meilleurs.get(suite, 9)
        second = min(0.2, 3 * retard) if retard > 0 and lien.table else 0
        if (
            lien.est("mesure")
            and retard < 0.13
            and not any(
                a.est("mesure") and (a.debut, a.fin) == suite and a.cout < lien.cout for a in liens
            )
        ):
            second = 0
        # `Ventes` is the figure, sooner than half of `Date de vente`.
        elif _est_une_demi_date(lien) and chiffres.get(suite, 9) < lien.cout + 0.08:
            second = max(second, 0.12 + 5 * lien.doutes["synonyme"])
        # `Top` is no `Tops`, and `couverts` are counted sooner than they are the weather.
        elif lien.est("valeur") and (
            suite in tournures or chiffres.get(suite, 9) < lien.cout + 0.1
        ):
            second = max(second, 0.12)
        if lien.est("compte") and chiffres.get(suite, 9) < 0.16:
            second = 0.12  # `Volume`, where a column holds quantities.
        if lien.est("part") and (suite in noms or chiffres.get(suite, 9) < 0.15):
            # Where a column is named `Poids`.
            second = 0.12 if 0.03 < chiffres.get(suite, 0) < 0.15 else 0.3
        if lien.est("valeur") and lien.doutes.get("incomplet") and suite in outils:
            second = 0.5  # `By` is no part of `By the Way`.
        for autre in longs if lien.cout or not lien.est("petit") else ():
            if (
                autre.debut <= lien.debut
                and lien.fin <= autre.fin
                and autre.fin - autre.debut > lien.fin - lien.debut
            ):
                second = max(second, 0.25 if autre.est("periode", ">", "<", ">=", "<=") else 0.1)
        yield replace(lien, doutes=lien.doutes | {"second": second}) if second else lien


def _est_une_demi_date(lien: Lien) -> bool:
    return lien.est("date") and bool(lien.doutes.get("incomplet"))


def _soudures(mots: Sequence[str]) -> Iterator[Unite]:
    """`e mail` is `email`, and `CC 150` `CC150`."""
    for debut in range(len(mots) - 1):
        yield Unite(debut, debut + 2, {f"m:{singulier(mots[debut] + mots[debut + 1])}": 0.99})


def _privatifs(
    connaissance: Connaissance, mots: Sequence[str], nommes: list[Lien]
) -> Iterator[Lien]:
    """`Unassigned` and `invendu` are the opposite of what is left without their prefix."""
    for rang, mot in enumerate(mots):
        reste = re.fullmatch(r"(?:un|in|im|non)(\w{4,})", mot)
        if not reste or any(lien.debut <= rang < lien.fin and lien.cout < _SUR for lien in nommes):
            continue
        dites = [*unites([reste[1]])]
        valeurs = _regrouper(index_des_valeurs(connaissance).liens([reste[1]], dites), connaissance)
        for lien in (*index_des_noms(connaissance).liens([reste[1]], dites), *valeurs):
            axe = connaissance.catalogue.axes.get(lien.nom)
            vide = (
                axe
                and lien.est("axe", "date")
                and connaissance.profil(axe.table).part_vide(axe.colonne)
            )
            if lien.est("valeur") or vide:
                condition = x.Vide(lien.nom) if vide else x.nier(lien.formule)
                cible = Cible("valeur", lien.nom, lien.table, condition)
                yield Lien(rang, rang + 1, cible, lien.doutes | {"tournure": 0.05})


def _appris(mots: Sequence[str], appris: Mapping[str, Cible]) -> Iterator[Lien]:
    for texte, cible in appris.items():
        cherches = texte.split()
        for debut in range(len(mots)):
            if [*map(singulier, mots[debut : debut + len(cherches)])] == cherches:
                yield Lien(debut, debut + len(cherches), cible, {"synonyme": -0.2})


def _regrouper(liens: Iterator[Lien], connaissance: Connaissance) -> Iterator[Lien]:
    """`casques` is every value that has the word, unless one is the word alone."""
    groupes: dict[tuple[int, int, str, bool], list[Lien]] = defaultdict(list)
    for lien in liens:
        groupes[lien.debut, lien.fin, lien.nom, isinstance(lien.formule, x.Non)].append(lien)
    for (_debut, _fin, nom, nie), voisins in groupes.items():
        meilleur = min(voisins, key=lambda lien: lien.cout)
        marge = 0.11 if meilleur.doutes["incomplet"] else 0.02
        egaux = [lien for lien in voisins if lien.cout <= meilleur.cout + marge]
        parmi = (n for lien in egaux for n in lien.formule.parcourir() if isinstance(n, x.Parmi))
        valeurs = tuple(sorted({valeur for noeud in parmi for valeur in noeud.valeurs}))
        # A word that all of them have tells none apart.
        if (
            len(valeurs) > 1
            and len(valeurs) >= len(connaissance.vu(connaissance.catalogue.axes[nom]).valeurs) > 0
        ):
            continue
        condition = x.Parmi(nom, valeurs)
        cible = replace(meilleur.cible, formule=x.Non(condition) if nie else condition)
        plusieurs = 0.03 * (len(valeurs) > 1) + 0.15 * (len(valeurs) > 6)
        # Only a status is all that its opposite is not: `payé` says nothing of `Sans solde`.
        statut = concepts_de(connaissance.catalogue.axes[nom].colonne) & _STATUTS
        doutes = {"suppose": plusieurs, "tournure": 0.25 * (nie and not statut)}
        yield replace(meilleur, cible=cible, doutes=meilleur.doutes | doutes)


def _selon_sa_place(lien: Lien, jetons: Sequence[Jeton]) -> Lien | None:
    """A figure with few values is also an axis, but only in `par taux de TVA`."""
    if not lien.est("valeur") and any(jeton.virgule for jeton in jetons[lien.debut + 1 : lien.fin]):
        return None
    if not lien.est("palier"):
        return _selon_la_graphie(lien, jetons)
    avant = jetons[lien.debut - 1].mot if lien.debut else ""
    axe = Lien(lien.debut, lien.fin, replace(lien.cible, sens="axe"), lien.doutes)
    return axe if avant in ("par", "by", "per", "chaque", "each") else None


def _selon_la_graphie(lien: Lien, jetons: Sequence[Jeton]) -> Lien | None:
    """`Son` and `Est` are values by their capital, or where a small word makes no sense."""
    siens = jetons[lien.debut : lien.fin]
    if not lien.est("valeur", "axe", "mesure", "date") or not all(est_petit(j.mot) for j in siens):
        return lien
    avant = jetons[lien.debut - 1].mot if lien.debut else ""
    apres = jetons[lien.fin].mot if lien.fin < len(jetons) else "en"
    capitale = _est_une_capitale(lien, jetons)
    accentue = siens[0].accentue and siens[0].mot not in ("a", "ete")
    nom = avant in ("de", "du", "le", "l", "of") and (
        est_petit(apres) or apres == "par" or apres.endswith(("u", "ue", "us", "ues"))
    )
    longue = len(siens[0].mot) > 4
    if capitale or nom or longue or (accentue and lien.est("valeur")):
        return lien
    return (
        replace(lien, doutes=lien.doutes | {"tournure": 0.35})
        if len(siens[0].mot) > 2 or siens[0].mot == "of"
        else None
    )


def _de_grammaire(jetons: Sequence[Jeton], nommes: list[Lien]) -> Iterator[Lien]:
    mots = [jeton.mot for jeton in jetons]
    # A word that may well be a filter is never dropped as if it were nothing.
    filtres = {
        (lien.debut, lien.fin)
        for lien in nommes
        if lien.cout < {"valeur": 0.3, "date": 0.15, "mesure": 0.035}.get(lien.sens, 0)
        and not lien.doutes.get("tournure")
    }
    sigles = {
        (lien.debut, lien.fin)
        for lien in nommes
        if lien.cout < _SUR and _est_une_capitale(lien, jetons)
    }
    for debut, fin, sens, cout in tournures_dans(mots):
        doutes = (
            {"verbe": _OUBLIS[sens]}
            if sens in _OUBLIS
            else {"ignore" if sens == "petit" else "tournure": cout}
        )
        if sens in ("petit", *_OUBLIS) and ((debut, fin) in filtres or (debut, fin) in sigles):
            doutes["ignore"] = doutes.get("ignore", 0) + (0.1 if sens == "creux" else 0.25)
        if sens in ("petit", *_OUBLIS) and _est_un_nom(jetons, debut, fin, verbe=sens != "petit"):
            doutes["ignore"] = doutes.get("ignore", 0) + 0.35
        # Nor is what is counted or grouped by ever a mere manner of speaking.
        if sens == "petit" and cout and _ANNONCES & {*mots[max(0, debut - 2) : debut]}:
            doutes["ignore"] += 0.25
        if sens not in _HORS_LECTURE and _convient(sens, cout, mots, debut, fin):
            yield Lien(debut, fin, Cible(sens), doutes)


def _est_un_nom(jetons: Sequence[Jeton], debut: int, fin: int, *, verbe: bool) -> bool:
    """`Nombre de places` holds no verb, and `the US` no pronoun."""
    jeton, avant = jetons[debut], jetons[debut - 1].mot if debut else ""
    sigle = len(jeton.brut) > 1 and jeton.brut.isupper() and avant in ("the", "aux", "in")
    determine = avant in ("des", "du", "by") or (avant in ("de", "of") and jeton.mot[-1] == "s")
    return fin == debut + 1 and (sigle or (verbe and determine))


def _convient(sens: str, cout: float, mots: Sequence[str], debut: int, fin: int) -> bool:
    """The few words whose sense hangs on their neighbours."""
    dit, suivant = " ".join(mots[debut:fin]), "".join(mots[fin : fin + 1])
    niee = bool({"ne", "n"} & {*mots[:debut]})
    if dit in ("fastest", "le plus vite") and sens in ("max", "rapide"):
        return (sens == "max") == any(mot.startswith(_CROISSANCES) for mot in mots)
    if dit == "drop" and sens == "baisse":
        return debut > 0
    if dit == "plus" and cout:
        return niee
    if dit in ("que", "qu") and mots[fin + 1 : fin + 2] not in (["seule"], ["seul"]):
        return (sens == "exclusif") == (niee and not {"plus", "moins", "pas"} & {*mots[:debut]})
    if dit.endswith(" combien"):
        return suivant not in ("de", "d")
    if dit == "combien":
        # `Combien de` and `combien sont` count; `combien a coûté` asks for a sum.
        return (sens == "compte") == (
            suivant in ("de", "d", "sont", "y", "par", "en", "")
            or mots[fin : fin + 2] == ["ont", "ete"]
        ) or (suivant in ("", "ont", "en", "par"))
    return sens != "exclusif" or len(dit) > 3


def _est_une_capitale(lien: Lien, jetons: Sequence[Jeton]) -> bool:
    brut = jetons[lien.debut].brut
    crie = all(jeton.brut.isupper() for jeton in jetons if jeton.brut.isalpha())
    ouvre = not lien.debut or jetons[lien.debut].pause or brut == "I"
    return not crie and brut[0].isupper() and (not ouvre or (brut.isupper() and len(brut) > 1))


def _apartes(jetons: Sequence[Jeton]) -> Iterator[Lien]:
    """`pour le comité de demain` says why it is asked."""
    mots = [jeton.mot for jeton in jetons]
    travail = {debut for debut, _fin, sens, _cout in tournures_dans(mots) if sens == "aparte"}
    for debut in (rang for rang, mot in enumerate(mots) if mot in _BUTS):
        for fin in range(debut + 1, len(mots)):
            annee = mots[fin - 1] == "budget" and mots[fin].isdigit()
            if jetons[fin].pause or not (fin in travail or est_petit(mots[fin]) or annee):
                break
            if fin in travail or annee:
                yield Lien(debut, fin + 1, Cible("aparte"), {"ignore": 0.06})


def _nombres(mots: Sequence[str]) -> Iterator[Lien]:
    for rang, mot in enumerate(mots):
        # A comma before three digits sets thousands apart in English, and decimals in French.
        chiffres = re.sub(r"(?<=[1-9])(,(?=\d{3}\b))|(?<=\d\d)(,(?=\d{3}\b))", "", mot).replace(
            ",", "."
        )
        if re.fullmatch(r"\d{1,15}(\.\d+)?", chiffres) or mot in NOMBRES:
            valeur = float(NOMBRES.get(mot) or chiffres)
            seuil = {*mots[max(0, rang - 3) : rang + 2]} & {
                *_AUTOUR_DE_UN,
                "€",
                "$",
                "euros",
                "over",
                "above",
                "under",
                "numero",
                ">",
                "<",
            }
            annee = (0.03 if seuil else 0.3) * bool(re.fullmatch(r"(19|20)\d\d", mot))
            yield Lien(rang, rang + 1, Cible("nombre"), {"tournure": annee}, valeur)
            if multiple := _MULTIPLES.get(singulier("".join(mots[rang + 1 : rang + 2]))):
                yield Lien(rang, rang + 2, Cible("nombre"), {}, valeur * multiple)
        elif (
            mot in ("un", "une", "one", "once", "zero")
            and {*mots[max(0, rang - 2) : rang + 2]} & _AUTOUR_DE_UN
        ):
            yield Lien(rang, rang + 1, Cible("nombre"), {"tournure": 0.06}, mot != "zero")


def _calendaires(mots: Sequence[str], connaissance: Connaissance) -> Iterator[Lien]:
    jour = aujourdhui()
    for debut, fin, moment in moments_dans(mots, jour, min(jour, dernier_jour(connaissance))):
        yield Lien(debut, fin, Cible("periode"), moment=moment)
    jours = {nom: (str(rang + 1),) for nom, rang in noms_du_calendrier("days").items()}
    for debut, mot in enumerate(mots):
        fin = debut + 1 + (mots[debut : debut + 2] in (["week", "end"], ["week", "ends"]))
        dits = (
            ("6", "7")
            if singulier("".join(mots[debut:fin])) == "weekend"
            else jours.get(singulier(mot))
        )
        if dits:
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


def _inconnus(jetons: Sequence[Jeton], liens: list[Lien]) -> Iterator[Lien]:
    """Any word can be left out, at a price that only a question back to the analyst can pay."""
    for rang, jeton in enumerate(jetons):
        avant = jetons[rang - 1].mot if rang else ""
        lie = any(lien.debut <= rang < lien.fin and lien.cout < 0.35 for lien in liens)
        # What the subject does to the figure, unlike `ont été assurés`, picks no rows.
        participe = re.search(r"(é|ée|és|ées|ent|ons|ed|ing)$", jeton.brut.lower())
        agit = avant in _SUJETS | {"a"} and (
            participe or avant in ("we", "on") or jeton.mot[-1] in "iuste"
        )
        # In `chauffés au fioul`, the value is the filter, and the verb only leads to it.
        introduit = (
            participe
            and "".join(j.mot for j in jetons[rang + 1 : rang + 2]) in _PREPOSITIONS
            and any(
                lien.est("valeur") and lien.cout < 0.1 and rang + 1 < lien.debut <= rang + 3
                for lien in liens
            )
        )
        # `Ont emménagé en 2026` may well name a date.
        date = any(
            lien.est("periode") and rang < lien.debut <= rang + 2 for lien in liens
        ) and not any(lien.est("mesure") and lien.cout < 0.1 for lien in liens)
        # `À Nantes` is neither the verb `a` nor its participle.
        propre = jeton.brut[0].isupper() or (avant == "a" and jetons[rang - 1].accentue)
        verbe = not (lie or propre) and (agit or introduit)
        yield Lien(
            rang,
            rang + 1,
            Cible("inconnu"),
            {"verbe": _VERBE_INCONNU * (1 + date)} if verbe else {"ignore": _MOT_INCONNU},
        )


def _elaguer(liens: list[Lien]) -> list[Lien]:
    par_suite: dict[tuple[int, int], dict[tuple[object, ...], Lien]] = defaultdict(dict)
    # Of a hundred columns with one name, those of the tables that other words name are kept.
    citees = Counter(lien.table for lien in liens)
    for lien in sorted(liens, key=lambda lien: (lien.cout, -citees[lien.table])):
        cible = lien.cible
        par_suite[lien.debut, lien.fin].setdefault(
            (cible.sens, cible.nom, cible.table, cible.formule), lien
        )
    return [
        lien
        for siens in par_suite.values()
        for rang, lien in enumerate(siens.values())
        if rang < _SENS_PAR_SUITE or not lien.table
    ]


def couvertures(
    liens: Sequence[Lien], longueur: int, nombre: int = COUVERTURES
) -> list[tuple[Lien, ...]]:
    """The cheapest ways to give each word exactly one link."""
    par_debut: dict[int, list[Lien]] = defaultdict(list)
    for lien in liens:
        par_debut[lien.debut].append(lien)
    suites: dict[int, list[tuple[float, tuple[Lien, ...]]]] = {longueur: [(0, ())]}
    for debut in reversed(range(longueur)):
        prolongees = (
            (cout + prix, (lien, *suite))
            for lien in par_debut[debut]
            for prix in [lien.cout + _PAR_LIEN * (not lien.est("petit"))]
            for cout, suite in suites[lien.fin]
        )
        # Covers that differ only by how small words are cut up are one.
        distinctes: dict[tuple[Lien, ...], tuple[float, tuple[Lien, ...]]] = {}
        for cout, suite in heapq.nsmallest(3 * nombre, prolongees, key=lambda s: s[0]):
            distinctes.setdefault(
                tuple(s for s in suite if not s.est("petit", *_OUBLIS)), (cout, suite)
            )
        suites[debut] = [*distinctes.values()][:nombre]
    return [suite for _cout, suite in suites[0]]

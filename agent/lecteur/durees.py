"""Lengths of time, in a column or between two dates, and figures asked for in another unit."""

from dataclasses import replace

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.lien import Lien
from agent.lecteur.notions import se_comptent_en_heures
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue import Mesure
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import mots_de, singulier

UNITES = {
    "minute": "minutes",
    "heure": "heures",
    "jour": "jours",
    "mois": "mois",
    "annee": "annees",
}
# Each family of units, with the size of each one.
_FAMILLES: tuple[dict[str, float], ...] = (
    {"s": 1, "sec": 1, "seconde": 1, "second": 1, "min": 60, "mn": 60, "minute": 60}
    | dict.fromkeys(("h", "heure", "hour", "hrs"), 3600)
    | dict.fromkeys(("j", "jour", "day", "nuit", "night"), 86_400)
    | dict.fromkeys(("semaine", "week"), 604_800),
    {"kg": 1, "kilo": 1, "t": 1000, "tonne": 1000, "ton": 1000},
    {"kwh": 1, "mwh": 1000, "gwh": 1e6},
)
_TEMPS = {"heure", "jour", "minute", "nuit", "arret", "absence", "anciennete"}


def est_du_temps(mesure: Mesure) -> bool:
    comptee = mesure.role in ("quantite", "note") and bool(concepts_de(mesure.colonne) & _TEMPS)
    return comptee or mesure.role == "duree"


def colonnes_de_temps(phrase: Phrase, table: str, doute: float) -> list[tuple[float, x.Nom]]:
    """With what it costs to assume each one. Time is that spent, sooner than that planned."""
    mesures = phrase.mesures_dans(table).items()
    sens = {nom: concepts_de(mesure.colonne) for nom, mesure in mesures if est_du_temps(mesure)}
    passees = [nom for nom in sens if not sens[nom] & {"prevu", "budget", "standard", "objectif"}]
    # A `délai` runs between two dates sooner than it is a time of work, or a lateness.
    delai = any("delai" in concepts_de(jeton.mot) for jeton in phrase.jetons)
    autres = {nom for nom in sens if delai and not sens[nom] & {"delai", "attente", "reponse"}}
    couts = {nom: 0.05 * (len(passees) - 1) + 0.12 * (nom in autres) for nom in passees}
    return [(doute + couts.get(nom, 0.25), x.Nom(nom)) for nom in sens]


def lire_duree(phrase: Phrase, table: str, unite: str = "") -> x.Duree:
    """From the dates that the question names. The row's own date is the start by default."""
    axes, connaissance = phrase.catalogue.axes, phrase.connaissance
    dites = [lien for lien in phrase.libres("date") if axes[lien.nom].type != "annee"]
    # In `délai de paiement des factures émises en 2025`, the last date goes with the period.
    for seconde in dites[1:2]:
        enumeree = phrase.est_coordonne(seconde) or "a" in phrase.petits(seconde)
        dites = dites[: 2 if enumeree or not phrase.apres(seconde).est("periode") else 1]
    # `En retard, de combien de jours` asks by how much.
    retards = faits.noeuds(x.Duree, *(lien.formule for lien in phrase.tous("valeur")))
    if retards and not dites:
        phrase.prendre(dite := phrase.premier(*UNITES))
        return replace(retards[0], unite=UNITES.get(unite or dite.sens, retards[0].unite))
    phrase.prendre(*dites, *phrase.prendre_tous("entre"))
    propre = phrase.catalogue.mesures[faits.lignes_de(phrase, table).nom].date
    noms = [*dict.fromkeys(lien.nom for lien in dites)]
    dates = (n for n, a in phrase.axes_dans(table).items() if a.type in ("date", "horodatage"))
    if noms in ([], [propre]):
        autres = [nom for nom in dates if nom != propre]
        doute = 0.1 + 0.05 * len(autres)
        noms = [phrase.supposer(*((doute - 0.1 * (axes[n].role == "sortie"), n) for n in autres))]
    if len(noms) == 1:
        entree = axes[noms[0]].role == "sortie" and phrase.catalogue.axe_de_role(table, "entree")
        noms.insert(0, entree or propre)
    if not all(noms):
        raise Impasse
    paires = zip(*(connaissance.vu(axes[nom]).echantillon for nom in noms), strict=False)
    ecarts = [(str(a) < str(b)) - (str(a) > str(b)) for a, b in paires if a and b]
    meme_table = axes[noms[0]].table == axes[noms[1]].table
    debut, fin = noms[::-1] if meme_table and sum(ecarts) < -len(ecarts) / 2 else noms
    phrase.prendre(dite := phrase.premier(*UNITES))
    if choisie := UNITES.get(unite or dite.sens):
        return x.Duree(choisie, debut, fin)
    if se_comptent_en_heures(connaissance, debut, fin):
        return x.Duree(phrase.choisir((0, "heures"), (0.1, "jours")), debut, fin)
    return x.Duree("jours", debut, fin)


def facteur(phrase: Phrase, formule: x.Expression, mots: list[str]) -> float:
    """How many of its units make one of the unit in `mots`; 1 if there is none to convert."""
    mesure = phrase.mesure_de(formule)
    unite = faits.unite_de(phrase, formule)
    propres = mots_de(unite or (mesure.colonne if mesure else ""))
    for famille in _FAMILLES:
        # The first one: `heures de nuit` and `heures par jour` are hours.
        sienne, dite = (
            next((famille[mot] for mot in map(singulier, lus) if mot in famille), 0)
            for lus in (propres, mots)
        )
        if sienne and dite:
            return dite / sienne
    return 1


def _en_unite(formule: x.Expression, unite: str) -> x.Expression:
    return formule.transformer(lambda n: replace(n, unite=unite) if isinstance(n, x.Duree) else n)


def convertir(phrase: Phrase, formule: x.Expression, liens: list[Lien]) -> x.Expression:
    """`Temps d'arrêt en heures`, of a column in minutes. `liens` named the measure."""
    mots = [mot for mot in phrase.mots(*liens) if len(mot) > 2]
    mesure = phrase.mesure_de(formule)
    for lien in phrase.libres(*UNITES):
        if faits.noeuds(x.Duree, formule):
            phrase.prendre(lien)
            return _en_unite(formule, UNITES[lien.sens])
        if mesure and mesure.colonne and mesure.role in ("duree", "quantite", "note"):
            phrase.prendre(lien)
            entete = mots_de(f"{mesure.unite} {mesure.colonne}")
            connue = any(singulier(mot) in _FAMILLES[0] for mot in entete)
            phrase.douter(0 if connue else 0.05 if mesure.role != "quantite" else 0.5, "ignore")
            mots = phrase.mots(lien)
    rapport = facteur(phrase, formule, mots)
    if rapport == 1 or isinstance(formule, x.Operation):
        return formule
    # The length of a project in days is not its hours of work.
    phrase.douter(0.3 * (rapport >= 24 and all(lien.est("duree") for lien in liens)))
    if rapport > 1:
        return x.Operation("/", formule, x.Nombre(rapport))
    return x.Operation("*", formule, x.Nombre(1 / rapport))

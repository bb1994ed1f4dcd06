"""The time between two dates of a row, and figures asked for in another unit than their own."""

from dataclasses import replace

from agent.indicateurs import expressions as x
from agent.indicateurs.libelles import Libelles
from agent.lecteur import faits
from agent.lecteur.lien import Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.mots import mots_de, singulier

UNITES = {
    "minute": "minutes",
    "heure": "heures",
    "jour": "jours",
    "mois": "mois",
    "annee": "annees",
}
# Each family of units, with the size of each one.
_FAMILLES = (
    {"s": 1, "sec": 1, "seconde": 1, "second": 1, "min": 60, "mn": 60, "minute": 60}
    | {
        "h": 3600,
        "heure": 3600,
        "hour": 3600,
        "hrs": 3600,
        "j": 86_400,
        "jour": 86_400,
        "day": 86_400,
        "nuit": 86_400,
        "night": 86_400,
        "semaine": 604_800,
        "week": 604_800,
    },
    {"kg": 1, "kilo": 1, "t": 1000, "tonne": 1000, "ton": 1000},
    {"kwh": 1, "mwh": 1000, "gwh": 1e6},
)


def lire_duree(phrase: Phrase, table: str, unite: str = "") -> x.Duree:
    """From the dates that the question names. The row's own date is the start by default."""
    axes, connaissance = phrase.catalogue.axes, phrase.connaissance
    dites = [lien for lien in phrase.libres("date") if axes[lien.nom].type != "annee"]
    # In `délai de paiement des factures émises en 2025`, the last date goes with the period.
    dites = dites[:1] + [
        lien
        for lien in dites[1:2]
        if not phrase.voisin(lien, 1).est("periode")
        or phrase.est_coordonne(lien)
        or "a" in phrase.petits(lien)
    ]
    phrase.prendre(*dites, *phrase.prendre_tous("entre"))
    propre = phrase.catalogue.mesures[faits.lignes_de(phrase, table).nom].date
    noms = [*dict.fromkeys(lien.nom for lien in dites)]
    autres = [
        n
        for n, a in axes.items()
        if a.table == table and a.type in ("date", "horodatage") and n != propre
    ]
    if noms in ([], [propre]):
        noms = [
            phrase.choisir(
                *(
                    (0.1 + 0.05 * len(autres) - 0.1 * (axes[nom].role == "sortie"), nom)
                    for nom in autres
                ),
                doute="suppose",
            )
        ]
    if len(noms) == 1:
        entree = axes[noms[0]].role == "sortie" and phrase.catalogue.axe_de_role(table, "entree")
        noms.insert(0, entree or propre)
    if not all(noms):
        raise Impasse
    paires = zip(*(connaissance.vu(axes[nom]).echantillon for nom in noms), strict=False)
    ecarts = [(str(a) < str(b)) - (str(a) > str(b)) for a, b in paires if a and b]
    meme_table = axes[noms[0]].table == axes[noms[1]].table
    debut, fin = noms[::-1] if meme_table and sum(ecarts) < -len(ecarts) / 2 else noms
    if dite := phrase.premier(*UNITES):
        phrase.prendre(dite)
    heures = (
        all(axes[nom].type == "horodatage" for nom in noms)
        and connaissance.structure.dialecte != "sqlite"
    )
    choisie = UNITES.get(unite or dite.sens)
    return x.Duree(
        choisie or (phrase.choisir((0, "heures"), (0.1, "jours")) if heures else "jours"),
        debut,
        fin,
    )


def facteur(phrase: Phrase, formule: x.Expression, mots: list[str]) -> float:
    """How many of its units make one of the unit in `mots`; 1 if there is none to convert."""
    mesure = faits.mesure_de(phrase, formule)
    unite = Libelles(phrase.connaissance).unite(formule)
    propres = [*map(singulier, mots_de(unite or (mesure.colonne if mesure else "")))]
    for famille in _FAMILLES:
        sienne = next((famille[mot] for mot in reversed(propres) if mot in famille), 0)
        dite = next((famille[mot] for mot in map(singulier, mots) if mot in famille), 0)
        if sienne and dite:
            return dite / sienne
    return 1


def _en_unite(formule: x.Expression, unite: str) -> x.Expression:
    return formule.transformer(lambda n: replace(n, unite=unite) if isinstance(n, x.Duree) else n)


def convertir(phrase: Phrase, formule: x.Expression, liens: list[Lien]) -> x.Expression:
    """`Temps d'arrêt en heures`, of a column in minutes. `liens` named the measure."""
    mots = [mot for lien in liens for mot in phrase.mots(lien) if len(mot) > 2]
    mesure = faits.mesure_de(phrase, formule)
    for lien in phrase.libres(*UNITES):
        duree = any(isinstance(noeud, x.Duree) for noeud in formule.parcourir())
        if duree:
            phrase.prendre(lien)
            return _en_unite(formule, UNITES[lien.sens])
        if mesure and mesure.colonne and mesure.role in ("duree", "quantite", "note"):
            phrase.prendre(lien)
            connue = any(
                singulier(mot) in _FAMILLES[0]
                for mot in mots_de(f"{mesure.unite} {mesure.colonne}")
            )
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

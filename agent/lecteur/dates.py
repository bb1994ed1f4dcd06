"""Which date a figure goes by, and whether it is about the rows that stand at that date."""

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.axes import ADJECTIFS, TEMPS
from agent.lecteur.filtres import FiltreLu
from agent.lecteur.lien import Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de

_PERSONNEL = {"salarie", "effectif", "salaire"}


def date_propre(phrase: Phrase, table: str) -> str:
    return next(
        (m.date for m in phrase.catalogue.mesures.values() if m.table == table and m.date), ""
    )


def selon(phrase: Phrase, formule: x.Expression, evenement: Lien, *, datee: bool) -> x.Expression:
    """`Embauches en 2025`, `factures réglées`."""
    mesure, axe = faits.mesure_de(phrase, formule), phrase.axe(evenement)
    clairsemee = phrase.connaissance.profil(axe.table).part_vide(axe.colonne) > 0
    if mesure and mesure.date == evenement.nom:
        phrase.sans_effet.add(evenement)
        # With no period to date, `encore ouverts` means something else.
        phrase.douter(0.15 * (not datee), "verbe")
        return formule
    if not (datee or clairsemee):
        # Every row has that date, so the word would change nothing: it meant something else.
        phrase.douter(0.3, "ignore")
    ailleurs = datee and mesure and mesure.date and not _porte_sur_la_periode(phrase, evenement)
    if ailleurs and clairsemee and phrase.choisir((0.1, True), (0, False)):
        return x.Si(formule, x.Non(x.Vide(evenement.nom)))
    return x.Selon(formule, evenement.nom)


def _porte_sur_la_periode(phrase: Phrase, evenement: Lien) -> bool:
    """Not in `factures de 2025 déjà réglées`."""
    periode = next((lien for lien in phrase.liens if lien.est("periode")), None)
    return not (
        periode and periode.debut < evenement.debut and phrase.voisin(periode, -1).est("axe")
    )


def date_des_filtres(
    phrase: Phrase, filtres: list[FiltreLu], groupes: list[Lien], table: str
) -> str:
    """`Démissions en 2025` go by the date of leaving, and `annulations` perhaps by their own."""
    profil, axes = phrase.connaissance.profil(table), phrase.catalogue.axes
    propre = date_propre(phrase, table)
    dates = {n: a for n, a in axes.items() if a.table == table and a.temporel and n != propre}
    exiges = [f.lien for f in filtres if isinstance(f.condition, x.Parmi)]
    for lien in (lien for lien in (*exiges, *groupes) if lien.table == table and lien.nom in axes):
        valeurs = getattr(lien.cible.formule, "valeurs", ())
        dits = concepts_de(" ".join([*phrase.mots(lien), *valeurs])) if valeurs else frozenset()
        cellules = profil[axes[lien.nom].colonne].echantillon
        retenues = [str(c) in valeurs if valeurs else c is not None for c in cellules]
        for nom, date in dates.items():
            sens = concepts_de(date.colonne)
            issue = bool(dits & {"gagne", "perdu"} and sens & {"cloture", "signature"})
            liee = faits.vont_ensemble(retenues, profil[date.colonne].echantillon)
            # A `Motif de sortie` is there exactly where the date of leaving is.
            jumelle = profil.vides_ensemble(axes[lien.nom].colonne, date.colonne)
            if issue or ((liee or jumelle) and date.role == "sortie"):
                return phrase.choisir((0, nom), (0.25, ""))
            if (dits & sens or (liee and axes[lien.nom].role != "drapeau")) and "prevu" not in sens:
                suite = phrase.voisin(lien, 1, "axe")
                suite = phrase.voisin(suite, 1) if suite.est("par") else suite
                sure = suite.est("periode", *TEMPS, *ADJECTIFS) and bool(
                    dits & sens or phrase.petits(lien) & {"on", "ete", "we", "were"}
                )
                return phrase.choisir((0.05 * (not sure), nom), (0.1 * sure, ""))
    return ""


def date_sous_entendue(phrase: Phrase, mesures: list[x.Expression]) -> str:
    """Where two dates are as likely, the analyst says which once. Empty for the table's own."""
    mesure = faits.mesure_de(phrase, mesures[0]) if mesures else None
    axe = phrase.catalogue.axes.get(mesure.date) if mesure else None
    if not (mesure and axe and axe.rivales) or phrase.dit("date"):
        return ""
    if phrase.date_apprise in (mesure.date, *axe.rivales):
        return phrase.date_apprise * (phrase.date_apprise != mesure.date)
    return phrase.choisir((0.02, ""), *((0.04, nom) for nom in axe.rivales), doute="suppose")


def etat_par_defaut(
    phrase: Phrase, table: str, formules: list[x.Expression], conditions: list[x.Expression]
) -> list[x.Expression]:
    """`Effectif`, `actuel`, and staff when nothing is said of who came or left."""
    catalogue, mots = phrase.catalogue, phrase.prendre_tous("actuel", "effectif")
    if any(isinstance(noeud, x.Etat) for f in (*formules, *conditions) for noeud in f.parcourir()):
        return []
    sortie = catalogue.axe_de_role(table, "sortie")
    if any(mot.est("effectif") for mot in mots) and not (
        sortie or _est_du_personnel(phrase, table)
    ):
        raise Impasse
    if sortie:
        return _presents(phrase, table, sortie, [*formules, *conditions], exige=bool(mots))
    if faits.de_role(phrase, table, "niveau") and not any(
        catalogue.mesures[nom].courant for nom in faits.de_role(phrase, table, "niveau")
    ):
        return _derniers(phrase, formules, exige=bool(mots))
    arrivee = catalogue.axes.get(date_propre(phrase, table))
    if arrivee and "entree" in concepts_de(arrivee.colonne) and _est_du_personnel(phrase, table):
        # `Masse salariale en 2026` is not that of the people who were hired that year.
        phrase.douter(0.4 * (phrase.dit("periode") and not phrase.dit("date")))
    if mots and not any(mot.est("effectif") for mot in mots):
        if en_cours := _en_cours(phrase, table):
            return phrase.choisir((0.05, [en_cours]), (0.15, []), doute="suppose")
        dernier = phrase.mots(mots[0])[0] in ("latest", "last", "dernier", "derniere")
        phrase.douter(0.3 if dernier else 0.04, "ignore")
    return []


def _en_cours(phrase: Phrase, table: str) -> x.Parmi | None:
    """The status of what is current, unless the question names one."""
    for nom, axe in phrase.catalogue.axes.items():
        if axe.table == table and "statut" in concepts_de(axe.colonne):
            valeurs = tuple(
                v
                for v in phrase.connaissance.vu(axe).valeurs
                if concepts_de(v) & {"actif", "encours"}
            )
            if valeurs and all(lien.nom != nom for lien in phrase.liens):
                return x.Parmi(nom, valeurs)
    return None


def _est_du_personnel(phrase: Phrase, table: str) -> bool:
    entite = phrase.catalogue.axes.get(phrase.catalogue.entite(table) or "")
    return bool(entite and concepts_de(f"{table} {entite.cle or entite.colonne}") & _PERSONNEL)


def _presents(
    phrase: Phrase, table: str, sortie: str, lues: list[x.Expression], *, exige: bool
) -> list[x.Expression]:
    if exige:
        return [x.PRESENTS]
    axes, profil = phrase.catalogue.axes, phrase.connaissance.profil(table)
    noms = {nom for formule in lues for nom in x.noms_lus(formule)} | {
        lien.nom for lien in phrase.liens
    }
    mouvement = any(
        axe.temporel
        or profil.vides_ensemble(axe.colonne, axes[sortie].colonne)
        or "statut" in concepts_de(axe.colonne)
        for nom in noms
        if (axe := axes.get(nom)) and "naissance" not in concepts_de(axe.colonne)
        if not any(
            isinstance(n, x.Duree) and n.fin == x.AUJOURDHUI for f in lues for n in f.parcourir()
        )
    )
    if mouvement:
        return []
    arrete = any(lien.moment and lien.moment.arrete for lien in phrase.liens)
    recurrent = any(
        concepts_de(m.colonne) & {"mrr", "arr"} for f in lues if (m := faits.mesure_de(phrase, f))
    )
    if arrete or _est_du_personnel(phrase, table):
        return phrase.choisir((0, [x.PRESENTS]), (0.3, []))
    return phrase.choisir((0.2 * (not recurrent), [x.PRESENTS]), (0.15 * recurrent, []))


def _derniers(phrase: Phrase, formules: list[x.Expression], *, exige: bool) -> list[x.Expression]:
    """In a table of month-end states, `articles en rupture` are those of the last one."""
    if exige:
        return [x.DERNIER]
    if not all(faits.est_un_decompte(phrase, f) for f in formules) or not any(
        lien.est("valeur", "nombre", "non") for lien in phrase.liens
    ):
        return []
    arrete = any(lien.moment and lien.moment.arrete for lien in phrase.liens)
    datee = phrase.dit("periode") and not arrete
    return phrase.choisir((0.15 * datee, [x.DERNIER]), (0.15 * (not datee), []))

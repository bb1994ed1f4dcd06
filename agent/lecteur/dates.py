"""Which date a figure goes by, and whether it is about the rows that stand at that date."""

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.axes import ADJECTIFS, TEMPS
from agent.lecteur.filtres import FiltreLu
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de


def date_propre(phrase: Phrase, table: str) -> str:
    return next((mesure.date for mesure in phrase.mesures_dans(table).values() if mesure.date), "")


def selon(phrase: Phrase, formule: x.Expression, evenement: Lien, *, datee: bool) -> x.Expression:
    """`Embauches en 2025`, `factures réglées`."""
    mesure, axe = phrase.mesure_de(formule), phrase.axe(evenement)
    clairsemee = phrase.part_vide(axe) > 0
    if mesure and mesure.date == evenement.nom:
        phrase.sans_effet.add(evenement)
        # With no period to date, `encore ouverts` means something else.
        phrase.douter(0.15 * (not datee), "verbe")
        return formule
    if not datee and (not clairsemee or "echeance" in concepts_de(axe.colonne)):
        # Every row has that date, so the word would change nothing: it meant something else.
        phrase.douter(0.3, "ignore")
    ailleurs = datee and mesure and mesure.date and not _porte_sur_la_periode(phrase, evenement)
    if ailleurs and clairsemee and phrase.opter(oui=0.1, non=0):
        return x.Si(formule, x.Non(x.Vide(evenement.nom)))
    return x.Selon(formule, evenement.nom)


def _porte_sur_la_periode(phrase: Phrase, evenement: Lien) -> bool:
    """Not in `factures de 2025 déjà réglées`."""
    periode = next(iter(phrase.tous("periode")), RIEN)
    return not (periode.debut < evenement.debut and phrase.avant(periode).est("axe"))


def date_des_filtres(
    phrase: Phrase, filtres: list[FiltreLu], groupes: list[Lien], table: str
) -> str:
    """`Démissions en 2025` go by the date of leaving, and `annulations` perhaps by their own."""
    profil, axes = phrase.connaissance.profil(table), phrase.catalogue.axes
    propre = date_propre(phrase, table)
    dates = {n: a for n, a in phrase.axes_dans(table).items() if a.temporel and n != propre}
    exiges = [f.lien for f in filtres if isinstance(f.condition, x.Parmi)]
    for lien in (lien for lien in (*exiges, *groupes) if lien.table == table and lien.nom in axes):
        valeurs = getattr(lien.cible.formule, "valeurs", ())
        dits = concepts_de(" ".join([*phrase.mots(lien), *valeurs])) if valeurs else frozenset()
        cellules = profil[axes[lien.nom].colonne].echantillon
        retenues = [str(c) in valeurs if valeurs else c is not None for c in cellules]
        for nom, date in sorted(dates.items(), key=lambda d: "prevu" in concepts_de(d[1].colonne)):
            sens = concepts_de(date.colonne)
            issue = bool(dits & {"gagne", "perdu"} and sens & {"cloture", "signature"})
            liee = faits.vont_ensemble(retenues, profil[date.colonne].echantillon)
            # A `Motif de sortie` is there exactly where the date of leaving is.
            jumelle = profil.vides_ensemble(axes[lien.nom].colonne, date.colonne)
            if issue or ((liee or jumelle) and date.role == "sortie"):
                return phrase.choisir((0, nom), (0.25, ""))
            if (dits & sens or (liee and axes[lien.nom].role != "drapeau")) and "prevu" not in sens:
                suite = phrase.apres(lien, "axe")
                suite = phrase.apres(suite) if suite.est("par") else suite
                verbe = bool(dits & sens) or phrase.precede_de(lien, "on", "ete", "we", "were")
                sure = verbe and suite.est("periode", *TEMPS, *ADJECTIFS)
                return phrase.choisir((0.05 * (not sure), nom), (0.1 * sure, ""))
    return ""


def date_sous_entendue(phrase: Phrase, mesures: list[x.Expression]) -> str:
    """Where two dates are as likely, each choice names one; the analyst says which once."""
    mesure = phrase.mesure_de(mesures[0]) if mesures else None
    axe = phrase.catalogue.axes.get(mesure.date) if mesure else None
    if not (mesure and axe and axe.rivales) or phrase.dit("date"):
        return ""
    if phrase.date_apprise in (mesure.date, *axe.rivales):
        return phrase.date_apprise * (phrase.date_apprise != mesure.date)
    return phrase.supposer((0.02, mesure.date), *((0.04, nom) for nom in axe.rivales))


def etat_par_defaut(
    phrase: Phrase, table: str, formules: list[x.Expression], conditions: list[x.Expression]
) -> list[x.Expression]:
    """`Effectif`, `actuel`, and staff when nothing is said of who came or left."""
    catalogue, mots = phrase.catalogue, phrase.prendre_tous("actuel", "effectif")
    if faits.noeuds(x.Etat, *formules, *conditions):
        return []
    sortie = catalogue.axe_de_role(table, "sortie")
    effectif = any(mot.est("effectif") for mot in mots)
    if effectif and not (sortie or faits.est_du_personnel(phrase, table)):
        raise Impasse
    if sortie and phrase.dit("actuel") and phrase.dit("date") and phrase.dit("periode"):
        return [x.Vide(sortie)]  # The period dates when they came, and not when they were there.
    if sortie:
        return _presents(phrase, table, sortie, [*formules, *conditions], exige=bool(mots))
    niveaux = faits.de_role(phrase, table, "niveau")
    if niveaux and not any(catalogue.mesures[nom].courant for nom in niveaux):
        return _derniers(phrase, formules, exige=bool(mots))
    arrivee = catalogue.axes.get(date_propre(phrase, table))
    if (
        arrivee
        and "entree" in concepts_de(arrivee.colonne)
        and faits.est_du_personnel(phrase, table)
    ):
        # `Masse salariale en 2026` is not that of the people who were hired that year.
        phrase.douter(0.4 * (phrase.dit("periode") and not phrase.dit("date")))
    if mots and not effectif:
        if en_cours := _en_cours(phrase, table):
            return phrase.supposer((0.05, [en_cours]), (0.15, []))
        dernier = phrase.mots(mots[0])[0] in ("latest", "last", "dernier", "derniere")
        phrase.douter(0.3 if dernier else 0.04, "ignore")
    return []


def _en_cours(phrase: Phrase, table: str) -> x.Parmi | None:
    """The status of what is current, unless the question names one."""
    for nom, axe in phrase.axes_dans(table).items():
        if "statut" in concepts_de(axe.colonne) and all(lien.nom != nom for lien in phrase.liens):
            valeurs = [v for v in phrase.vu(nom).valeurs if concepts_de(v) & {"actif", "encours"}]
            if valeurs:
                return x.Parmi(nom, tuple(valeurs))
    return None


def _presents(
    phrase: Phrase, table: str, sortie: str, lues: list[x.Expression], *, exige: bool
) -> list[x.Expression]:
    if exige:
        return [x.PRESENTS]
    axes, profil = phrase.catalogue.axes, phrase.connaissance.profil(table)
    noms = {nom for f in lues for nom in x.noms_lus(f)} | {lien.nom for lien in phrase.liens}
    mouvement = any(
        axe.temporel
        or profil.vides_ensemble(axe.colonne, axes[sortie].colonne)
        or "statut" in concepts_de(axe.colonne)
        for nom in noms
        if (axe := axes.get(nom)) and "naissance" not in concepts_de(axe.colonne)
    )
    if mouvement and all(duree.fin != x.AUJOURDHUI for duree in faits.noeuds(x.Duree, *lues)):
        return []
    if phrase.est_arretee() or faits.est_du_personnel(phrase, table):
        return phrase.choisir((0, [x.PRESENTS]), (0.3, []))
    mesures = faits.mesures_lues(phrase, lues)
    recurrent = any(concepts_de(mesure.colonne) & {"mrr", "arr"} for mesure in mesures)
    return phrase.choisir((0.2 * (not recurrent), [x.PRESENTS]), (0.15 * recurrent, []))


def _derniers(phrase: Phrase, formules: list[x.Expression], *, exige: bool) -> list[x.Expression]:
    """In a table of month-end states, `articles en rupture` are those of the last one."""
    if exige:
        return [x.DERNIER]
    decomptes = all(faits.est_un_decompte(phrase, formule) for formule in formules)
    if not (decomptes and phrase.dit("valeur", "nombre", "non")):
        return []
    datee = phrase.dit("periode") and not phrase.est_arretee()
    return phrase.choisir((0.15 * datee, [x.DERNIER]), (0.15 * (not datee), []))

"""What a table can answer though no column holds it: an age, a delay, a margin."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs import formules
from agent.lecteur.grammaire import grammaire
from agent.lecteur.index import Index
from agent.lecteur.lien import Cible
from data.catalogue.lexique import Unite, concepts_de
from data.catalogue.montants import est_de_l_argent
from data.catalogue.mots import decouper
from data.texte import plier

Notion = tuple[str, Cible, float]
# A column that bears the name is surer than a formula.
_DOUTE = 0.1
_PREVUES = {"echeance", "prevu", "objectif", "demande"}
_REELLES = {"realise", "livraison", "paiement", "reception", "cloture", "resolution"}
_REELLES |= {"fin", "retour"}
_AUCUNES = ("aucun", "aucune", "sans", "neant", "none")
_PROXIMITE = 0.2


def notions(connaissance: Connaissance, index: Index) -> list[Notion]:
    """`index` holds the catalogue's own names."""
    trouvees: list[Notion] = []
    if connaissance.catalogue.completer:
        for table in connaissance.profils:
            for trouver in (_des_dates, _des_categories, _des_chiffres):
                trouvees += trouver(connaissance, table)
        trouvees += _des_formules(connaissance, index)
    return trouvees


def _des_dates(connaissance: Connaissance, table: str) -> Iterator[Notion]:
    catalogue = connaissance.catalogue
    dates = {
        nom: concepts_de(axe.colonne)
        for nom, axe in catalogue.axes.items()
        if axe.table == table and axe.type in ("date", "horodatage")
    }

    def mesure(formule: x.Expression) -> Cible:
        return Cible("mesure", "", table, formule)

    for nom in (nom for nom, sens in dates.items() if "naissance" in sens):
        yield "âge", mesure(x.Duree("annees", nom, x.AUJOURDHUI)), _DOUTE
    if entree := catalogue.axe_de_role(table, "entree"):
        yield "ancienneté", mesure(x.Duree("annees", entree, x.AUJOURDHUI)), _DOUTE
        for mot in ("actif", "présent", "en cours"):
            yield mot, Cible("valeur", "", table, x.PRESENTS), _DOUTE
    prevues = [nom for nom, sens in dates.items() if sens & _PREVUES]
    reelle = date_reelle(connaissance, table)
    if prevues and "echeance" in dates[prevues[0]]:
        passee = x.Operation(">", x.Duree("jours", prevues[0], x.AUJOURDHUI), x.Nombre(0))
        # Those that were paid since may not count: with no date to tell, the analyst confirms.
        restes = restes_dus(connaissance, table)
        ouverte = x.Non(x.Vide(restes[0])) if restes else x.Vide(reelle) if reelle else None
        echue = x.Operation("and", passee, ouverte) if ouverte else passee
        yield "échue", Cible("valeur", "", table, echue), _DOUTE / 2 if ouverte else 2.5 * _DOUTE
    if prevues and reelle:
        retard = ecart_de_dates(connaissance, prevues[0], reelle)
        # Those that are late and still awaited may count too: the analyst should confirm.
        attendues = connaissance.profil(table).part_vide(catalogue.axes[reelle].colonne)
        doute = _DOUTE + 0.1 * (attendues > 0.1)
        yield "retard", mesure(retard), doute + 0.1
        yield "en retard", Cible("valeur", "", table, x.Operation(">", retard, x.Nombre(0))), doute
        yield "à l'heure", Cible("valeur", "", table, x.Operation("<=", retard, x.Nombre(0))), doute


def restes_dus(connaissance: Connaissance, table: str) -> list[str]:
    return [
        nom
        for nom, mesure in connaissance.catalogue.mesures.items()
        if mesure.table == table and est_de_l_argent(mesure)
        if concepts_de(mesure.colonne) & {"reste", "impaye"}
        and not concepts_de(mesure.colonne) & {"livraison", "engage", "provision", "budget"}
    ]


def date_reelle(connaissance: Connaissance, table: str) -> str:
    """When what was due was done, if the table says."""
    axes = connaissance.catalogue.axes.items()
    dates = ((n, concepts_de(a.colonne)) for n, a in axes if a.table == table and a.temporel)
    return next((nom for nom, sens in dates if sens & _REELLES and not sens & _PREVUES), "")


def se_comptent_en_heures(connaissance: Connaissance, debut: str, fin: str) -> bool:
    types = {getattr(connaissance.catalogue.axes.get(nom), "type", "") for nom in (debut, fin)}
    return types == {"horodatage"} and connaissance.structure.dialecte != "sqlite"


def ecart_de_dates(connaissance: Connaissance, debut: str, fin: str) -> x.Duree:
    """Between two timestamps, an hour late is late."""
    fine = se_comptent_en_heures(connaissance, debut, fin)
    return x.Duree("minutes" if fine else "jours", debut, fin)


def _des_categories(connaissance: Connaissance, table: str) -> Iterator[Notion]:
    catalogue, profil = connaissance.catalogue, connaissance.profil(table)
    for nom, axe in catalogue.axes.items():
        # Where there is a `Motif litige`, a dispute is a row that has one.
        if axe.table == table and axe.role == "categorie" and profil.part_vide(axe.colonne) > 0.3:
            mots = [jeton.brut for jeton in decouper(axe.colonne)]
            reste = [mot for mot in mots if not concepts_de(mot) & {"motif", "type"}]
            if 0 < len(reste) < len(mots):
                yield " ".join(reste), Cible("valeur", nom, table, x.Non(x.Vide(nom))), _DOUTE / 2
        # `Sans garantie`, where the cell says `Aucune`.
        valeurs = connaissance.vu(axe).valeurs if axe.table == table else ()
        if aucunes := tuple(valeur for valeur in valeurs if plier(valeur) in _AUCUNES):
            for sans in ("sans", "sans aucune", "no"):
                yield f"{sans} {axe.colonne}", Cible("valeur", nom, table, x.Parmi(nom, aucunes)), 0


def _des_chiffres(connaissance: Connaissance, table: str) -> Iterator[Notion]:
    catalogue, profil = connaissance.catalogue, connaissance.profil(table)
    for nom in restes_dus(connaissance, table)[:1]:
        yield "soldé", Cible("valeur", nom, table, x.Vide(nom)), _DOUTE / 2
    for nom, mesure in catalogue.mesures.items():
        sens = concepts_de(mesure.colonne) if mesure.table == table else frozenset()
        if (
            "stock" in sens
            and mesure.role in ("niveau", "quantite")
            and not sens & {"montant", "eur", "seuil"}
        ):
            yield "en rupture", Cible("valeur", nom, table, x.Vide(nom)), _DOUTE
        if "retard" in sens and mesure.role == "duree":
            tard = x.Operation(">", x.Nom(nom), x.Nombre(0))
            yield "en retard", Cible("valeur", nom, table, tard), _DOUTE / 5
            # A row with no delay yet is neither.
            yield "à l'heure", Cible("valeur", nom, table, replace(tard, signe="<=")), 0
        if "marge" in sens and mesure.role == "montant":
            perte = Cible("valeur", nom, table, x.Operation("<", x.Nom(nom), x.Nombre(0)))
            yield "déficitaire", perte, _DOUTE / 2
        if "etp" in sens and (plein := profil[mesure.colonne].maximum) in (1, 100):
            for texte, signe in (("temps partiel", "<"), ("temps plein", "=")):
                condition = x.Operation(signe, x.Nom(nom), x.Nombre(float(plein) * mesure.echelle))
                yield texte, Cible("valeur", nom, table, condition), _DOUTE / 2
        if "mrr" in sens:
            annuel = x.Operation("*", x.Nom(nom), x.Nombre(12))
            yield "arr", Cible("mesure", "", table, annuel), _DOUTE


def mesure_du_concept(index: Index, nom: str) -> Cible | None:
    """The one measure that a concept of the lexicon names."""
    trouves = index.liens([nom], [Unite(0, 1, {f"c:{nom}": 1.0})])
    liens = sorted((lien for lien in trouves if lien.est("mesure")), key=lambda lien: lien.cout)
    proches = [lien for lien in liens if lien.cout <= liens[0].cout + 0.02 and lien.nom]
    seule = len({lien.nom for lien in proches}) == 1 and proches[0].cout < _PROXIMITE
    return proches[0].cible if seule else None


def _des_formules(connaissance: Connaissance, index: Index) -> Iterator[Notion]:
    for noms, textes in grammaire().formules.items():
        if "reste" in noms.split(", ") and mesure_du_concept(index, "reste"):
            continue  # A column holds it.
        for texte in textes.split(" | "):
            with suppress(LookupError):
                formule = _resoudre(formules.lire(texte), connaissance, index)
                lues = filter(None, map(connaissance.catalogue.mesures.get, x.noms_lus(formule)))
                table = min(mesure.table for mesure in lues)
                cible = Cible("mesure", "", table, formule)
                yield from ((nom, cible, _DOUTE) for nom in noms.split(", "))
                break


def _resoudre(modele: x.Expression, connaissance: Connaissance, index: Index) -> x.Expression:
    """Puts a measure in place of each concept. They must be different ones."""
    catalogue, trouvees = connaissance.catalogue, set()

    def resoudre(noeud: x.Expression) -> x.Expression:
        if isinstance(noeud, x.Nom):
            cible = mesure_du_concept(index, noeud.nom)
            # A unit cost is not the cost of what was sold.
            unitaire = cible and catalogue.mesures[cible.nom].role in ("prix", "taux")
            if not cible or unitaire or cible.nom in trouvees:
                raise LookupError(noeud.nom)
            trouvees.add(cible.nom)
            return x.Nom(cible.nom)
        if isinstance(noeud, x.Agregat) and noeud.par:
            table = catalogue.mesures[x.noms_lus(noeud.valeur)[0]].table
            document, entite = document_de(connaissance, table), catalogue.entite(table) or ""
            if not (document or (entite and catalogue.axes[entite].colonne)):
                raise LookupError(noeud.par)  # A week's sales are no basket.
            return x.Agregat(noeud.fonction, noeud.valeur, document)
        return noeud

    return modele.transformer(resoudre)


def document_de(connaissance: Connaissance, table: str) -> str:
    """The axis of the invoices, orders… whose lines a table holds. Empty if its rows are whole."""
    catalogue = connaissance.catalogue
    if document := catalogue.axe_de_role(table, "document"):
        return document
    dates = (mesure.date for mesure in catalogue.mesures.values() if mesure.table == table)
    date = catalogue.axes.get(next(filter(None, dates), ""))
    ligne = "ligne" in concepts_de(table) or "detail" in table.lower()
    return (date and ligne and date.table != table and catalogue.entite(date.table)) or ""

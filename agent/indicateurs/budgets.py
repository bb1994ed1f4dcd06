"""A measure's budget as a formula, and the axes that a budget's own table shares with it."""

from collections.abc import Sequence

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from data.catalogue import Axe, Mesure
from data.catalogue.budgets import PREVISIONS, Budget, trouver_les_budgets
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import cle_de, mots_de
from data.erreurs import Refus
from data.formats import formater_liste
from data.langue import _

INCOMPARABLE = "budget_incomparable"


def incomparable(message: str, conseil: str) -> Refus:
    return Refus(INCOMPARABLE, message, conseil)


def perimetres_differents() -> Refus:
    return incomparable(
        _("Votre rôle ne lit pas le réalisé et le budget sur le même périmètre."),
        _("Un administrateur peut poser le même filtre de lignes sur les deux tables."),
    )


def budgets_de(connaissance: Connaissance) -> list[Budget]:
    return connaissance.retenir(
        "budgets", lambda: trouver_les_budgets(connaissance.catalogue, connaissance.profils)
    )


def choisir_le_budget(connaissance: Connaissance, mesure: str, nom: str) -> Budget:
    """By its whole name, some of its words or their sense. `budget` is any that stands alone."""
    siens = [budget for budget in budgets_de(connaissance) if budget.realise == mesure]
    libelle, mots = connaissance.catalogue.mesures[mesure].libelle, {*cle_de(nom)}
    precis = {mot for mot in mots_de(nom) if not concepts_de(mot) & PREVISIONS}
    trouves = (
        [b for b in siens if {*cle_de(b.nom)} == mots or nom == b.mesure != mesure]
        or [b for b in siens if {*cle_de(b.nom)} >= mots]
        or [b for b in siens if precis and {*mots_de(b.nom)} == precis]
        or [b for b in siens if not precis and concepts_de(b.nom) & concepts_de(nom)]
        or siens * (not precis)
    )
    if len(trouves) == 1:
        return trouves[0]
    if not siens:
        raise incomparable(
            _("« {mesure} » n'a pas de budget dans ces données.").format(mesure=libelle),
            _("Importez-le dans cette source, ou comparez à une autre période."),
        )
    raise incomparable(
        _("Les budgets de « {mesure} » sont : {noms}.").format(
            mesure=libelle, noms=formater_liste([budget.nom for budget in siens])
        ),
        _("Nommez celui que vous voulez."),
    )


def budgets_lus(connaissance: Connaissance, formule: x.Expression, nom: str) -> list[Budget]:
    """One for each measure of the formula."""
    mesures = [n for n in x.noms_lus(formule) if n in connaissance.catalogue.mesures]
    par_ligne = any(isinstance(n, x.Agregat) and n.fonction != "somme" for n in formule.parcourir())
    if par_ligne or not mesures:
        raise incomparable(
            _("Un budget se compare à un total, ou à un rapport entre des totaux."),
            _("Comparez ce chiffre à une autre période."),
        )
    return [choisir_le_budget(connaissance, mesure, nom) for mesure in dict.fromkeys(mesures)]


def _substituer(formule: x.Expression, termes: dict[str, x.Expression]) -> x.Expression:
    """A measure that has a budget is its own sum."""

    def alleger(noeud: x.Expression) -> x.Expression:
        somme = isinstance(noeud, x.Agregat) and noeud.fonction == "somme" and not noeud.par
        valeur = getattr(noeud, "valeur", noeud)
        return valeur if somme and isinstance(valeur, x.Nom) and valeur.nom in termes else noeud

    return formule.transformer(alleger).transformer(
        lambda noeud: termes.get(noeud.nom, noeud) if isinstance(noeud, x.Nom) else noeud
    )


def au_budget(formule: x.Expression, budgets: Sequence[Budget]) -> x.Expression:
    def terme(budget: Budget) -> x.Expression:
        lignes = [x.Parmi(budget.scenario, budget.valeurs)] * bool(budget.scenario)
        somme = x.restreindre(x.Nom(budget.mesure), *lignes)
        return somme if budget.facteur == 1 else x.Operation("*", somme, x.Nombre(budget.facteur))

    return _substituer(formule, {budget.realise: terme(budget) for budget in budgets})


def au_reel(formule: x.Expression, budgets: Sequence[Budget]) -> x.Expression:
    """Without the rows of the other scenarios."""
    return _substituer(
        formule,
        {
            budget.realise: x.Si(x.Nom(budget.realise), x.Parmi(budget.scenario, budget.reelles))
            for budget in budgets
            if budget.reelles
        },
    )


def tables_a_part(connaissance: Connaissance) -> dict[str, str]:
    """Each table that holds nothing but a budget, with the table of its actuals."""
    mesures = connaissance.catalogue.mesures
    paires = ((mesures[b.mesure].table, mesures[b.realise].table) for b in budgets_de(connaissance))
    return {prevue: reelle for prevue, reelle in paires if prevue != reelle}


def sont_en_regard(connaissance: Connaissance, une: str, autre: str) -> bool:
    """One holds the other's budget."""
    return bool({(une, autre), (autre, une)} & tables_a_part(connaissance).items())


def est_sans_date(connaissance: Connaissance, prevue: Mesure) -> bool:
    """The date of a project that has a budget is not that of its budget."""
    reelle = tables_a_part(connaissance).get(prevue.table)
    return bool(reelle) and (
        not prevue.date or connaissance.graphe.mene_a_une_ligne(str(reelle), prevue.table)
    )


def jumeau(connaissance: Connaissance, axe: Axe, table: str) -> Axe | None:
    """The column of `table` that holds the same things, spelt as `axe` spells them."""
    cle = ("jumeau", axe.table, axe.colonne, table)
    return connaissance.retenir(cle, lambda: _jumeau(connaissance, axe, table))


def _jumeau(connaissance: Connaissance, axe: Axe, table: str) -> Axe | None:
    def usuelles(un: Axe) -> dict[tuple[str, ...], str]:
        valeurs = [*connaissance.vu(un).valeurs, *un.graphies]
        return {tuple(mots_de(valeur)): valeur for valeur in valeurs}

    modele = usuelles(axe)

    def ressemblance(autre: Axe) -> float:
        siennes, homonyme = usuelles(autre), cle_de(autre.colonne) == cle_de(axe.colonne)
        if not (modele and siennes):
            return homonyme
        communes = len(modele.keys() & siennes.keys()) / min(len(modele), len(siennes))
        parent = concepts_de(autre.colonne) & concepts_de(axe.colonne) - {"numero", "libelle"}
        # Two lists of numbers, or of yes and no, meet by chance.
        probantes = axe.type == "texte" and axe.role != "drapeau"
        return communes + 1 if homonyme and communes else communes * bool(probantes or parent)

    candidats = [
        autre
        for autre in connaissance.catalogue.axes.values()
        if autre.colonne and autre.type == axe.type
        if connaissance.graphe.mene_a_une_ligne(table, autre.table)
    ]
    if not (trouve := max(candidats, key=ressemblance, default=None)) or ressemblance(trouve) < 0.5:
        return None
    graphies: dict[str, list[str]] = {}
    noms = usuelles(trouve) | modele
    for valeur in connaissance.vu(trouve).valeurs:
        if (usuelle := noms[tuple(mots_de(valeur))]) != valeur:
            graphies.setdefault(usuelle, []).append(valeur)
    return trouve.model_copy(update={"graphies": graphies})


def relais(connaissance: Connaissance, axe: Axe, table: str) -> tuple[Axe, Axe] | None:
    """A budget by branch is also one by region: the branch among the actuals, and its twin."""
    vu = connaissance.vu
    for cle in connaissance.catalogue.axes.values():
        if (
            cle.table == axe.table
            and cle.colonne
            and not cle.temporel
            and vu(cle).distinctes >= vu(axe).distinctes
            and connaissance.determine(cle, axe)
            and (trouve := jumeau(connaissance, cle, table))
        ):
            return cle, trouve
    return None


def trop_fin(connaissance: Connaissance, axe: Axe, table: str) -> Refus:
    if table not in (tables := tables_a_part(connaissance)):
        return incomparable(
            _("Le réalisé n'est pas détaillé par {axe}.").format(axe=axe.libelle),
            _("Choisissez un axe qu'il partage avec le budget."),
        )
    communs = [
        str(sien.libelle)
        for sien in connaissance.catalogue.axes.values()
        if sien.table == table and sien.colonne
        if sien.temporel or jumeau(connaissance, sien, tables[table])
    ]
    return incomparable(
        _("Le budget n'est pas détaillé par {axe} : le répartir serait l'inventer.").format(
            axe=axe.libelle
        ),
        _("Comparez par {axes}, ou au total.").format(axes=formater_liste(communs))
        if communs
        else _("Comparez au total."),
    )


def trop_court(grain: str) -> Refus:
    message = _("Le budget est établi par {unite} : le découper plus finement serait l'inventer.")
    return incomparable(
        message.format(unite=_(calendrier.LIBELLES[grain])),
        _("Comparez sur des périodes entières."),
    )

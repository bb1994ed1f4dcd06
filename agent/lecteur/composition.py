"""Puts one cover of a question together as a demand. Every link must find its place."""

from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import sont_en_regard
from agent.indicateurs.demande import ECART, Demande, Filtre, Periode, Seuil
from agent.indicateurs.enonce import mesures_de
from agent.lecteur import dates, faits, suite
from agent.lecteur.axes import SUPERLATIFS, TEMPS, lire_axes, nom_de
from agent.lecteur.chiffres import CadreLu, mesurer
from agent.lecteur.classement import classer
from agent.lecteur.comparaisons import comparer
from agent.lecteur.criteres import poser
from agent.lecteur.exercices import colonne_d_exercice
from agent.lecteur.filtres import FiltreLu, lire_filtres
from agent.lecteur.fonctions import grain_ou_axe
from agent.lecteur.grandeurs import Grandeur
from agent.lecteur.lien import Lien
from agent.lecteur.periodes import lire_periodes
from agent.lecteur.phrase import Impasse, Phrase
from agent.lecteur.seuils import lire_seuils
from agent.lecteur.sujet import placer_les_noms, trouver_le_sujet
from agent.lecteur.taux import lire_taux
from agent.lecteur.vraisemblance import invraisemblance
from data.catalogue import Axe, Mesure
from data.catalogue.lexique import concepts_de

# What it costs to leave each sense unused. Any other leaves the reading unfinished.
_RESTES = {
    **dict.fromkeys(("quel", "qui", "combien", "suite", "plutot", "aussi", "avec", "somme"), 0.0),
    **dict.fromkeys(("repartition", "grandeur", "entre", "parmi", "par", "chaque"), 0.03),
    **{"nouvelle": 0.03, "souvent": 0.3, "vs": 0.3},
}
# What may follow a `par` or a `chaque` that groups nothing: `classés par montant`.
_CRITERES = ("mesure", "compte", "argent", "rang", "taux", "duree", "croissant", "ecart")
_COLONNES_D_UNE_LISTE = 7
_PART_VIDE = 0.25


def composer(phrase: Phrase, precedente: Demande | None) -> tuple[Demande, bool]:
    """The demand, and whether it leans on the previous one."""
    base = suite.base_de(phrase, precedente)
    base = base and suite.alleger(phrase, base)
    seuils = lire_seuils(phrase)
    filtres = lire_filtres(phrase)
    axes = lire_axes(phrase)
    anciennes = mesures_de(phrase.connaissance, base) if base else []
    if base and (liste := suite.lesquels(phrase, base, anciennes)):
        return liste, True
    table = _table(phrase, anciennes)
    trouver_le_sujet(phrase, axes, table, teste=bool(seuils))
    sous_entendue = next(iter(anciennes), None)
    if axes.sujet and phrase.premier("taux", "part") and any(not seuil.sujet for seuil in seuils):
        taux, filtres = lire_taux(phrase, [], filtres, table)  # `un taux d'annulation de plus de…`
        sous_entendue = taux[0].formule if taux else sous_entendue
    criteres = [poser(phrase, seuil, axes, table, sous_entendue) for seuil in seuils]
    filtres += [FiltreLu(c.lien, c.comparaison) for c in criteres if c.par_ligne]
    grains = [nom_de(lien) for lien in (*axes.groupes, axes.sujet) if lien and not lien.est("axe")]
    periodes = lire_periodes(phrase, table, grains, base.periodes if base else [])
    evolue = phrase.dit("tendance", "hausse", "baisse")
    datee = bool(periodes or grains or evolue or (base and base.periodes))

    tests = [critere.comparaison for critere in criteres if not critere.par_ligne]
    grandeurs, cadre = mesurer(phrase, CadreLu(axes, table, filtres, tests, periodes, base, datee))
    filtres, tests, periodes = cadre.filtres, cadre.tests, cadre.periodes
    placer_les_noms(phrase, axes, filtres, grandeurs)
    mesures = [grandeur.formule for grandeur in grandeurs]
    conditions = [filtre.condition for filtre in filtres]
    groupes = sorted(axes.groupes, key=lambda lien: lien.debut)
    noms = [_axe(phrase, lien, table) for lien in (*groupes, axes.sujet) if lien]
    noms += _valeurs_comparees(phrase, filtres, noms)
    conditions += _renseignes(phrase, noms, mesures or anciennes) + _nommes(phrase, axes.sujet)
    demande = Demande(periodes=periodes)
    if base:
        if not mesures and (autres := suite.autre_taux(phrase, anciennes, conditions)):
            anciennes, conditions = autres, []
        conditions = suite.garder_les_conditions(phrase, base, conditions, noms)
        mesures = suite.changer_de_mesure(phrase, base, mesures) if mesures else anciennes
        demande = _heriter(phrase, base, periodes, suite.garder_les_axes(phrase, base, noms, axes))
        noms = demande.axes
    elif not (mesures or tests or axes.sujet) or (
        suite.est_enchainee(phrase) and not any(_est_dite(phrase, g) for g in grandeurs)
    ):
        raise Impasse
    if datee and not faits.noeuds(x.Selon, *mesures):
        mesures = _dater(phrase, mesures, cadre)
    if not base or phrase.dit("actuel", "effectif"):
        conditions += dates.etat_par_defaut(phrase, table, [*mesures, *tests], conditions)
    conditions += _memes_lignes(phrase, mesures, noms, conditions)
    demande = _ecrire(demande, mesures, noms, conditions, tests)
    demande = comparer(phrase, _detailler(phrase, demande, cadre), axes)
    demande = classer(phrase, demande, axes, suite=bool(base))
    _verifier_les_restes(phrase, mesures)
    phrase.douter(invraisemblance(phrase, demande, axes, [*mesures, *tests]))
    if precedente and base and demande == precedente:
        raise Impasse  # Whatever it meant to change was not understood.
    return demande, bool(base)


def _dater(phrase: Phrase, mesures: list[x.Expression], cadre: CadreLu) -> list[x.Expression]:
    """By the date that its filters imply, or else by the one that is assumed."""
    if "date" in phrase.mots(*phrase.tous("date")):
        return mesures
    date = dates.date_des_filtres(phrase, cadre.filtres, cadre.axes.groupes, cadre.table)
    base = cadre.base
    if not (date or (base and (base.periodes or {*base.axes} & {*TEMPS}))):
        date = dates.date_sous_entendue(phrase, mesures)
    return [x.Selon(mesure, date) for mesure in mesures] if date else mesures


def _est_dite(phrase: Phrase, grandeur: Grandeur) -> bool:
    """`Sans les ventes annulées` asks for nothing by itself."""
    demande = phrase.dit("compte", "quel", "par", "part", "taux")
    dits = (lien for lien in grandeur.liens if demande or not lien.est("axe"))
    return any(not phrase.avant(lien).est("non") for lien in dits)


def _table(phrase: Phrase, anciennes: list[x.Expression]) -> str:
    """That of its measure, or else the one from which all that it names can be reached."""
    mesures = sorted(phrase.tous("mesure"), key=lambda lien: lien.vague)
    citees = [lien.table for lien in phrase.liens if lien.table]
    ancienne = phrase.mesure_de(anciennes[0]) if anciennes else None
    table = mesures[0].table if mesures else ancienne.table if ancienne else ""
    # `Quels sponsors ont l'exclusivité` asks nothing of their invoices.
    fiche = phrase.liens == phrase.tous(
        "quel", "qui", "axe", "valeur", "non", "avec", "ancien", "recent"
    )
    seule = len({*citees}) == 1 and phrase.est_referencee(citees[0])
    if not table and fiche and seule and phrase.dit("quel", "qui"):
        table = citees[0]
    table = table or faits.table_centrale(phrase.connaissance, citees) or next(iter(citees), "")
    # Of several columns with one name, the nearest is the likeliest.
    liens = [a for a in phrase.liens if not sont_en_regard(phrase.connaissance, table, a.table)]
    distances = (phrase.graphe.distance(table, autre) for autre in {a.table for a in liens} - {""})
    phrase.douter(sum(min(distance, 12) for distance in distances) * 0.007)
    phrase.douter(0.3 * any(_a_un_homonyme_plus_proche(phrase, a, table) for a in liens))
    return table


def _a_un_homonyme_plus_proche(phrase: Phrase, lien: Lien, table: str) -> bool:
    """The `pays` of a sale is its customer's, and not that of the customer's sales rep."""
    axes, graphe = phrase.catalogue.axes, phrase.graphe
    if not lien.est("axe", "valeur") or lien.nom not in axes or axes[lien.nom].entite:
        return False
    distance, colonne = graphe.distance(table, lien.table), axes[lien.nom].colonne
    nommees = {a.table for a in phrase.liens if a.est("axe") and a is not lien}
    return lien.table not in nommees and any(
        axe.table in nommees or graphe.distance(table, axe.table) < distance
        for axe in axes.values()
        if axe.colonne == colonne
    )


def _axe(phrase: Phrase, lien: Lien, table: str) -> str:
    colonne = colonne_d_exercice(phrase, table) if lien.est("exercice") else ""
    return colonne or grain_ou_axe(phrase, lien)


def _renseignes(phrase: Phrase, axes: list[str], mesures: list[x.Expression]) -> list[x.Expression]:
    """`Arrêts par cause` is about the rows that have a cause, where many have none."""
    sommes = [phrase.mesure_de(m) for m in mesures if faits.s_additionne(phrase, m)]

    def y_perd(somme: Mesure | None, axe: Axe) -> bool:
        if not (somme and somme.colonne and somme.table == axe.table):
            return True
        lignes = zip(phrase.echantillon(somme), phrase.echantillon(axe), strict=False)
        return any(chiffre and cellule is None for chiffre, cellule in lignes)

    # A total keeps the few rows that have none, or its groups would not add up to it.
    return [
        x.Non(x.Vide(nom))
        for nom in axes
        if (axe := phrase.catalogue.axes.get(nom)) and not axe.temporel
        if phrase.part_vide(axe) > _PART_VIDE * any(y_perd(somme, axe) for somme in sommes)
    ]


def _nommes(phrase: Phrase, sujet: Lien) -> list[x.Expression]:
    """The rows that have no supplier are not the biggest supplier."""
    if not (sujet.est("axe") and phrase.dit(*SUPERLATIFS)):
        return []
    cles = (
        (j.table, j.colonnes[0]) for j in phrase.catalogue.jointures if j.table_cible == sujet.table
    )
    colonnes = ((sujet.table, phrase.axe(sujet).colonne), *cles)
    vides = any(c and phrase.connaissance.profil(table).part_vide(c) for table, c in colonnes)
    return [x.Non(x.Vide(sujet.nom))] * (vides and not phrase.est_une_ligne(sujet))


def _memes_lignes(
    phrase: Phrase, mesures: list[x.Expression], axes: list[str], conditions: list[x.Expression]
) -> list[x.Expression]:
    """A count that stands beside an amount leaves out the same cancelled rows."""
    if not any(faits.est_un_decompte(phrase, mesure) for mesure in mesures):
        return []
    dits = {*axes, *(nom for formule in (*mesures, *conditions) for nom in x.noms_lus(formule))}
    hors = {n: v for mesure in faits.mesures_lues(phrase, mesures) for n, v in mesure.hors.items()}
    return [x.Non(x.Parmi(nom, (*hors[nom],))) for nom in hors if nom not in dits]


def _valeurs_comparees(phrase: Phrase, filtres: list[FiltreLu], axes: list[str]) -> list[str]:
    """`Web vs boutique` shows both; `Lyon ou Lille` adds them up."""
    noms = []
    for filtre in (f for f in filtres if f.enumere and f.lien.nom not in axes):
        siens = [lien for lien in phrase.liens if lien.nom == filtre.lien.nom]
        ou = any(phrase.precede_de(lien, "ou", "or") for lien in siens)
        barre = any(phrase.mots(phrase.avant(lien)) == ["/"] for lien in siens)
        oppose = barre or phrase.dit("vs", "ecart", "chaque") or (ou and phrase.dit(*SUPERLATIFS))
        if oppose and len(phrase.tous("periode")) < 2:
            phrase.prendre_tous("vs", "ecart")
        ensemble = 0.4 if oppose else 0 if ou or axes or phrase.dit("somme", "suite") else 0.2
        if phrase.opter(oui=0.15 * (not ensemble), non=ensemble):
            noms.append(filtre.lien.nom)
    return noms


def _heriter(phrase: Phrase, base: Demande, periodes: list[Periode], axes: list[str]) -> Demande:
    if periodes and base.periodes and phrase.dit("vs", "ecart") and len(periodes) == 1:
        periodes = [*dict.fromkeys([*periodes, base.periodes[-1]])]
    demande = base.avec(periodes=periodes or base.periodes, axes=axes)
    if base.comparaison == ECART and len(demande.periodes) < 2:
        avant = calendrier.decaler_periode(demande.periodes[0], "annee", -1)
        demande = demande.avec(periodes=[avant, *demande.periodes])
    if not {*base.axes} <= {*axes} and not (base.limite and len(axes) == 1 and not base.limite_par):
        demande = demande.avec(ordre=None, limite=None, limite_par="", seuils=[], detail=False)
    return demande


def _ecrire(
    demande: Demande,
    mesures: list[x.Expression],
    axes: list[str],
    conditions: list[x.Expression],
    tests: list[x.Operation],
) -> Demande:
    filtres, autres = [], []
    for condition in sorted(dict.fromkeys(conditions), key=str):
        parmi = condition.condition if isinstance(condition, x.Non) else condition
        if isinstance(parmi, x.Parmi) and len(parmi.valeurs) <= 200:
            exclure = parmi is not condition
            filtres.append(Filtre(axe=parmi.axe, valeurs=[*parmi.valeurs], exclure=exclure))
        else:
            autres.append(str(condition))
    return demande.avec(
        mesures=[*dict.fromkeys(map(_texte, mesures))],
        axes=[*dict.fromkeys(axes)],
        filtres=filtres,
        conditions=autres,
        seuils=[*map(_seuil, tests)] or demande.seuils,
    )


def _seuil(test: x.Operation) -> Seuil:
    mesure, borne = _texte(test.gauche), test.droite
    valeur = borne.valeur if isinstance(borne, x.Nombre) else _texte(borne)
    return Seuil.model_validate({"mesure": mesure, "operateur": test.signe, "valeur": valeur})


def _texte(formule: x.Expression) -> str:
    return formule.nom if isinstance(formule, x.Nom) else str(formule)


def _detailler(phrase: Phrase, demande: Demande, cadre: CadreLu) -> Demande:
    """Rows that are asked for one by one come with their date and their labels."""
    sujet, catalogue = cadre.axes.sujet, phrase.catalogue
    chronologique = phrase.dit("recent", "ancien")
    ligne = phrase.est_une_ligne(sujet) or (chronologique and sujet.est("axe"))
    if not (ligne and phrase.axe(sujet).entite) or demande.seuils or len(demande.axes) > 1:
        phrase.douter(0.3 * chronologique)
        return demande
    mesures = [
        m.valeur if isinstance(m, x.Agregat) and isinstance(m.valeur, x.Duree) else m
        for m in mesures_de(phrase.connaissance, demande)
    ]
    siennes = phrase.mesures_dans(sujet.table)
    noms = [x.Nom(nom) for nom, mesure in siennes.items() if mesure.variantes]
    propres = [m for m in mesures if isinstance(m, x.Duree) or m in noms]
    date = dates.date_propre(phrase, sujet.table)
    if chronologique:
        # `When did we last pay them` goes by the date of payment.
        date = dates.date_des_filtres(phrase, cadre.filtres, [], sujet.table) or date
        phrase.douter(0.5 * (not date))
    elif propres != mesures or faits.de_role(phrase, sujet.table, "niveau"):
        return demande
    siens = [n for n, a in phrase.axes_dans(sujet.table).items() if a.role in ("categorie", "")]
    citees = dict.fromkeys(filter(None, [sujet.nom, date, *siens]))
    colonnes = [nom for nom in citees if catalogue.axes[nom].colonne]
    demande = demande.avec(axes=colonnes[:_COLONNES_D_UNE_LISTE], mesures=[*map(_texte, propres)])
    return demande.avec(detail=True, trier_par=date * chronologique)


def _verifier_les_restes(phrase: Phrase, mesures: list[x.Expression]) -> None:
    unites = {faits.unite_de(phrase, mesure) for mesure in mesures}
    signes = {mesure.signe for mesure in mesures if isinstance(mesure, x.Operation)}
    for lien in phrase.libres():
        if lien.est("part", "taux") and ("%" in unites or "/" in signes):
            # `La part des ventes qui ont une remise` is not the rate of discount.
            colonne = all(isinstance(m, x.Nom) for m in mesures)
            phrase.douter(0.3 * (colonne and lien.est("part") and phrase.apres(lien).est("axe")))
            continue
        if lien.est("ratio") and signes & {"/", "pourcent"}:
            continue
        if lien.sens not in _RESTES or (lien.est("grandeur") and not phrase.dit("mesure")):
            raise Impasse
        # `En quantité` and `en unités` ask for no sum of money, nor for rows.
        if lien.est("grandeur") and "quantite" in concepts_de(phrase.mots(lien)[0]):
            lues = (m for m in faits.mesures_lues(phrase, mesures) if m.expression != "COUNT(*)")
            phrase.douter(0.3 * all(m.role == "prix" or faits.est_monetaire(m) for m in lues))
        suivant = phrase.apres(lien, "moyenne", "somme", "mediane")
        pronom = "chacun" in phrase.mots(lien) and phrase.dit("axe")
        groupe = lien.est("par", "chaque") and not pronom
        orphelin = groupe and not suivant.est(*_CRITERES, "quel", "chaque", "reference")
        phrase.douter(_RESTES[lien.sens] + 0.3 * orphelin)

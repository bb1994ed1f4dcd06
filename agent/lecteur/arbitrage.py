"""Where links claim the same words, doubts those that have the weaker claim."""

from collections.abc import Iterator

from agent.connaissance import Connaissance
from agent.lecteur.lien import Lien
from agent.lecteur.mots_outils import VERBES
from agent.lecteur.phrase import nomme_des_lignes
from data.catalogue.lexique import concepts_de

# Senses of words that are as often a column's name.
_POLYVALENTS = (
    *("argent", "grandeur", "duree", "somme", "part", "taux", "compte", "ecart", "effectif"),
    *("heure", "jour", "minute", "mois", "annee", "exercice", "semaine", "trimestre"),
    *("souvent", "aparte", "moyenne", "fois", "repartition", "tendance"),
)
# A name that is matched at least this well makes a word's other uses unlikely.
_BON = 0.2
_SECOND = 0.12
# `Frais de change` are too little to be the spending.
_PETITE_PART, _GROSSE_PART = 0.15, 0.6


def departager(liens: list[Lien], connaissance: Connaissance) -> Iterator[Lien]:
    """The word itself beats its synonyms, and a whole name its parts, by more than they cost."""
    par_suite: dict[tuple[int, int], list[Lien]] = {}
    for lien in liens:
        par_suite.setdefault((lien.debut, lien.fin), []).append(lien)
    longs = [a for a in liens if a.longueur > 1 and a.cout < 0.16 and not a.est(*_POLYVALENTS)]
    temps = ("periode", "mois", "annee", "trimestre", "par_mois")
    periodes = {lien.debut for lien in liens if lien.est(*temps)}
    comptes = {lien.fin for lien in liens if lien.est("compte")}
    groupes = {lien.fin for lien in liens if lien.est("par") and not lien.cout}
    moyenne = any(lien.est("moyenne", "mediane") and not lien.cout for lien in liens)
    propres = {mesure.date for mesure in connaissance.catalogue.mesures.values()}
    for tous in par_suite.values():
        compte = not comptes.isdisjoint((tous[0].debut - 1, tous[0].debut))
        rivaux = [_en_retrait(lien, tous, connaissance, compte=compte) for lien in tous]
        if tous[0].debut in groupes and not moyenne:
            rivaux = [_apres_par(lien, rivaux, connaissance) for lien in rivaux]
        rivaux = [_parmi_ses_soeurs(lien, rivaux, connaissance) for lien in rivaux]
        fermes = [*filter(_est_ferme, rivaux)]
        for lien in rivaux:
            if _double_une_entite(lien, rivaux, connaissance):
                continue
            date = not periodes.isdisjoint(range(lien.fin, lien.fin + 3))
            contre = (
                _d_un_nom(lien, rivaux, fermes, date) if lien.table else _d_un_outil(lien, rivaux)
            )
            if periodes and lien.est("date") and lien.nom not in propres and lien.cout < 0.1:
                # Bookings may go by when they were taken.
                contre = min(contre, 0.03 + _BON * (_meilleur(rivaux, "mesure") < 0.1))
            second = max(contre, _dans_un_plus_long(lien, longs))
            yield lien.doutant(second=second) if second else lien


def _apres_par(lien: Lien, rivaux: list[Lien], connaissance: Connaissance) -> Lien:
    """`Par ligne` and `par métier` group by a column of that name, sooner than by rows."""
    axes = connaissance.catalogue.axes
    sortes = [a for a in rivaux if a.est("axe") and axes[a.nom].role == "categorie"]
    lignes = lien.est("axe") and axes[lien.nom].entite and not axes[lien.nom].cle
    return lien.doutant(tournure=_BON) if lignes and _meilleur(sortes, "axe") < 0.07 else lien


def _meilleur(rivaux: list[Lien], *sens: str) -> float:
    return min((lien.cout for lien in rivaux if lien.est(*sens)), default=9)


def _parmi_ses_soeurs(lien: Lien, rivaux: list[Lien], connaissance: Connaissance) -> Lien:
    """Part of a name is enough if no other has it. `Coût` is the total sooner than a part."""
    if not (lien.est("mesure", "axe") and (incomplet := lien.incomplet)):
        return lien
    soeurs = [a for a in rivaux if a.table and a.nom != lien.nom and a.cout < lien.cout + _BON]
    poids = _poids_des_montants(connaissance)
    totaux = [a for a in soeurs if poids.get(a.nom) == 1 and a.cout < lien.cout + 0.02]
    petite = lien.generique and poids.get(lien.nom, 1) < _PETITE_PART
    if petite or (poids.get(lien.nom, 1) < 1 and any(not a.vague for a in totaux)):
        return lien.doutant(suppose=_BON)
    # `HT` alone is no `Remise HT`, and `fees` are the `Fee (GBP)` sooner than the `Fee %`.
    mesure = connaissance.catalogue.mesures.get(lien.nom) if lien.est("mesure") else None
    lourdes = [a for a in soeurs if poids.get(a.nom, 0) > _GROSSE_PART and not a.vague]
    if lourdes and (poids.get(lien.nom, 1) < _PETITE_PART and lien.incomplet > 0.1):
        return lien.doutant(suppose=_BON)
    if mesure and mesure.unite == "%" and any(a.nom in poids and a.cout < 0.1 for a in soeurs):
        return lien.doutant(suppose=_SECOND)
    seule = not (soeurs or any(a.est(*_POLYVALENTS) for a in rivaux))
    if seule and incomplet < _BON and lien.synonyme < 0.07:
        return lien.doutant(incomplet=incomplet / 2)
    return lien


def _poids_des_montants(connaissance: Connaissance) -> dict[str, float]:
    """Of each sum of money against its table's main one, which alone weighs 1."""

    def peser() -> dict[str, float]:
        catalogue = connaissance.catalogue
        totaux = {
            nom: sum(abs(c or 0) for c in connaissance.profil(m.table)[m.colonne].echantillon)
            for nom, m in catalogue.mesures.items()
            if m.role == "montant" and m.colonne
        }
        principaux = {a.table: a.montant for a in catalogue.axes.values() if totaux.get(a.montant)}
        return {
            nom: 1 if nom == principal else min(total / totaux[principal], 0.99)
            for nom, total in totaux.items()
            if (principal := principaux.get(catalogue.mesures[nom].table))
        }

    return connaissance.retenir("poids_des_montants", peser)


def _en_retrait(
    lien: Lien, rivaux: list[Lien], connaissance: Connaissance, *, compte: bool
) -> Lien:
    """A reason for leaving may be `Impayés`, and a kind of document `Facture`.

    The amount of the `factures` is net of credit notes, but their number leaves those out.
    """
    axes = connaissance.catalogue.axes
    roles = (a for a in rivaux if a.est("axe") and a.cout < 0.15 and axes[a.nom].role)
    lignes = [a for a in roles if nomme_des_lignes(axes[a.nom])]
    # A `site` is any row of the sites, though the word also translates the kind `Usine`.
    ecart = min((a.synonyme for a in lignes), default=-1)
    proches = [a for a in rivaux if a.synonyme <= ecart]
    sortes = [a for a in proches if _part_de_la_sorte(a, connaissance)]
    courante = not compte and any(_part_de_la_sorte(a, connaissance) > 0.5 for a in sortes)
    axe = axes.get(lien.nom) if lien.est("valeur") else None
    motif = axe and "motif" in concepts_de(axe.colonne)
    devance = motif and _meilleur(rivaux, "mesure", "date") < _BON
    recule = devance or (sortes and lien in (sortes if courante else lignes))
    return lien.doutant(tournure=0.22) if recule else lien


def _part_de_la_sorte(lien: Lien, connaissance: Connaissance) -> float:
    """The share of the rows that are of the kind that it names."""
    axe = connaissance.catalogue.axes.get(lien.nom) if lien.est("valeur") else None
    exacte = lien.cout < 0.09 and not lien.incomplet
    if not (axe and exacte) or not concepts_de(axe.colonne) & {"type", "categorie", "sens"}:
        return 0
    vu, valeurs = connaissance.vu(axe), getattr(lien.formule, "valeurs", ())
    return sum(vu.valeurs.get(valeur, 0) for valeur in valeurs) / max(vu.remplies, 1)


def _double_une_entite(lien: Lien, rivaux: list[Lien], connaissance: Connaissance) -> bool:
    """`Clients` are the rows of `Customer`, and not the values of its `Company`."""
    axes = connaissance.catalogue.axes
    if not lien.est("axe") or (axe := axes[lien.nom]).entite:
        return False
    # A `Flight No` comes back every day, and each day's is a flight.
    service = axe.role == "identifiant" and concepts_de(axe.colonne) & {
        "trajet",
        "session",
        "train",
    }
    return any(
        axes[a.nom].entite and (axes[a.nom].colonne or service)
        for a in rivaux
        if a.est("axe") and a.table == lien.table and a.cout < lien.cout + 0.01
    )


def _est_entier(lien: Lien) -> bool:
    return lien.cout < 0.15 and lien.incomplet < 0.03


def _est_une_demi_date(lien: Lien) -> bool:
    return lien.est("date") and bool(lien.incomplet)


def _est_ferme(lien: Lien) -> bool:
    """A small word is as likely to be part of a name, and a verb to name a filter."""
    if lien.est("petit", *VERBES, *_POLYVALENTS) or _est_une_demi_date(lien):
        return False
    return bool(lien.table) or not lien.est("nombre", "periode", "hausse", "baisse")


def _d_un_nom(lien: Lien, rivaux: list[Lien], fermes: list[Lien], date: bool) -> float:
    """Of a column or a value. With `date`, a period follows its words."""
    if lien.est("axe") and _est_entier(lien) and lien.cout < 0.05:
        fermes = [a for a in fermes if not a.est("valeur")]
    retard = lien.cout - min((a.cout for a in fermes), default=9)
    litteral = lien.synonyme > 0.03 and any(a.table and a.cout < 0.02 for a in fermes)
    second = _BON if litteral else min(_BON, 3 * max(retard, 0))
    chiffre = _meilleur(rivaux, "mesure")
    if lien.est("mesure"):
        # `Gagné` is a status sooner than a way to say revenue, and `contrôles` are the rows.
        statut = lien.vague and _meilleur(rivaux, "valeur") < 0.1
        lignes = any(a.est("axe") and a.cout < 0.05 and _est_entier(a) for a in rivaux)
        if statut or (lignes and lien.incomplet > 0.015):
            return 0.2
        if lien.cout == chiffre and _meilleur(rivaux, "valeur") < lien.cout < 0.15:
            return 0
        # `Sciages` is no more `Tps sciage` than `Vol. sciages`.
        partiels = all(a.incomplet > 0.035 for a in rivaux if a.est("mesure"))
        return 0 if retard < 0.13 and (lien.cout == chiffre or partiels) else second
    if _est_une_demi_date(lien):
        # `Ventes` is the figure, sooner than half of `Date de vente`.
        if chiffre < lien.cout + 0.08:
            return max(second, _SECOND + 5 * lien.synonyme)
        # And `orders` are the rows, sooner than half of `Order Date`.
        if _meilleur(rivaux, "axe") < lien.cout - 0.01:
            return 0.2
        return 0 if date and retard < 0.1 else second
    if not lien.est("valeur"):
        return second
    if lien.incomplet and any(not (a.table or a.cout) for a in fermes):
        return 0.5  # `By` is no part of `By the Way`.
    return max(second, _d_une_valeur(lien, rivaux, date))


def _d_une_valeur(lien: Lien, rivaux: list[Lien], date: bool) -> float:
    # `Employees` are the staff, and not those whose grade is `Employé`.
    if lien.synonyme and any(
        a.est("axe") and (not lien.vague if a.nom == lien.nom else _est_entier(a))
        for a in rivaux
        if a.cout < lien.cout + 0.05
    ):
        return 0.4
    # `Fioul` is `Fioul domestique`, sooner than another fuel.
    litterale = any(a.nom == lien.nom and a.est("valeur") and not a.synonyme for a in rivaux)
    if litterale and lien.synonyme > 0.03:
        return 0.25
    # `Top` is no `Tops`, `couverts` are no weather, and `livrés en mars` is about a date.
    outil = _meilleur(rivaux, "top", "flop", "jour", "moyenne") == 0
    datee = date and _meilleur(rivaux, "date") < lien.cout + 0.1
    chiffre = _meilleur([a for a in rivaux if not a.vague], "mesure")
    # Of two words or more, as `heures sup`, it is the figure's own name.
    mesuree = (chiffre < lien.cout + 0.1) * (1 + 1.5 * (lien.longueur > 1))
    lignes = _meilleur([a for a in rivaux if a.nom != lien.nom], "axe") < lien.cout + 0.07
    return _SECOND * max(outil, datee, mesuree, lignes)


def _d_un_outil(lien: Lien, rivaux: list[Lien]) -> float:
    """Of a word of the grammar, a number or a period, where the data has `Neuf` or `T2`."""
    chiffre, nom = _meilleur(rivaux, "mesure"), _meilleur(rivaux, "mesure", "axe", "valeur")
    if lien.est("part"):
        nommee = min(chiffre, _meilleur(rivaux, "axe")) < 0.15
        return _SECOND if 0.03 < chiffre < 0.15 else 0.3 * nommee
    if lien.est("compte", "repartition"):
        return _SECOND * (chiffre < _BON) + _BON * (chiffre < 0.1 and lien.est("compte"))
    exacte = any(a.est("valeur") and a.cout < 0.1 and not a.incomplet for a in rivaux)
    libre = lien.est("nombre", "baisse") and exacte
    libre |= lien.est("rang", "top", "contribution") and _meilleur(rivaux, "axe", "mesure") < 0.01
    if lien.est("hausse") and exacte:
        return 0.25 if lien.cout else 0.05
    return 0.25 * (libre or (lien.est("periode", "aparte") and nom < _BON))


def _dans_un_plus_long(lien: Lien, longs: list[Lien]) -> float:
    if lien.est("petit") and not lien.cout:
        longs = [autre for autre in longs if autre.est("suite", "exclusif")]  # `what about`
    autour = (a for a in longs if a.debut <= lien.debut and lien.fin <= a.fin)
    fermes = ("periode", ">", "<", ">=", "<=", "suite", "exclusif")
    couts = (0.25 if a.est(*fermes) else 0.1 for a in autour if a.longueur > lien.longueur)
    return max(couts, default=0)

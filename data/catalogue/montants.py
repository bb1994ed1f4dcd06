"""Which of a table's sums of money is its own amount, its revenue or its spending."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from data.catalogue import grain
from data.catalogue.etude import Etude
from data.catalogue.lexique import concept, concepts_de, natures_de, sens_des_mots
from data.catalogue.modele import Mesure
from data.catalogue.mots import mots_de

_PRINCIPAUX = (
    *("ca", "realise", "prix", "montant", "honoraires"),
    *("cout", "depense", "don", "loyer", "salaire", "mrr"),
)
_PART_DU_PLUS_GROS, _PART_VIDE = 0.6, 0.5
_ACCESSOIRES = {"tva", "remise", "port", "budget", "prevu", "objectif", "marge", "commission"}
_ACCESSOIRES |= {"reste", "franchise", "acompte", "penalite", "precedent", "pondere", "paiement"}
_ACCESSOIRES |= {"heuresup", "charges_sociales", "depasse", "surcharge", "demande"}
_VENTES = {"vente", "ca", "client", "reservation", "caisse", "commercial", "abonnement", "magasin"}
_ACHATS = {"fournisseur", "achat", "depense", "note_frais", "budget"}
_AUTRES = {"ecriture", "compte", "banque", "salarie", "salaire", "sinistre", "don", "subvention"}
_AUTRES |= {
    "pret",
    "demande",
    "stock",
    "immobilisation",
    "opportunite",
    "devis",
    "impaye",
    "machine",
}
_DIRECTIONS = {"sens", "type", "ecriture", "journal", "categorie"}
_OPPOSES = (("ca", "achat"), ("ca", "depense"), ("credit", "debit"), ("entree", "sortie"))
# Elsewhere, it is people who come in and go out.
_MOUVEMENTS = {"ecriture", "sens", "stock", "entrepot", "banque", "compte", "caisse", "quantite"}
_COUTS = {"cout", "depense", "achat"}
_RECETTES = {"honoraires", "port", "loyer", "cotisation", "mrr", "arr", "prix"}
_OBJETS = {"don": "don", "depense": "dépense", "subvention": "subvention", "prime": "prime"}
_OBJETS |= {"salaire": "salaire"}


def montant_principal(etude: Etude, mesures: Mapping[str, Mesure]) -> str:
    """What a question means by money when it names no column."""

    def eloignement(nom: str) -> tuple[object, ...]:
        sens = concepts_de(nom)
        # A `Coût total` is a cost, and no more the row's amount for being a total.
        dits = sens - {"montant"} if "cout" in sens else sens
        rang = next((i for i, voulu in enumerate(_PRINCIPAUX) if voulu in dits), len(_PRINCIPAUX))
        rang = min(rang, _PRINCIPAUX.index("montant")) if grain.est_un_montant_nu(nom) else rang
        precisions = [s for s in sens_des_mots(nom) if "generiques" not in natures_de(s)]
        repete = bool(mesures[nom].une_fois_par)
        total = "total" in mots_de(nom)
        # `Mt réglé` or `Conv. value` is the amount of something else than the row.
        rang += 4 * (
            _PRINCIPAUX[rang : rang + 1] == ("montant",)
            and any("quantites" in natures_de(s) for s in precisions)
        )
        # `Drink Sales` are a part of `Net Sales`, however large.
        partie = any(natures_de(s) == {"valeurs"} for s in precisions) and totaux[nom] < plus_gros
        petit = partie or totaux[nom] < _PART_DU_PLUS_GROS * plus_gros
        accessoire = bool(_accessoires(sens) - _vendus(etude)) or {"salaire", "net"} <= sens
        return (
            _est_avant_remise(nom, argent),
            accessoire,
            repete,
            petit,
            "ttc" in sens and ("ca" not in sens or any("ht" in concepts_de(n) for n in argent)),
            rang,
            not total,
            len(precisions),
        )

    argent = [nom for nom, mesure in mesures.items() if est_de_l_argent(mesure)]
    # `Dont TVA` is a part of another amount.
    argent = [nom for nom in argent if mots_de(nom)[:1] != ["dont"]]
    # And so is `Mt eau`, where `Total TTC` is twice as large.
    totaux = {nom: _total(etude, nom) for nom in argent}
    entiers = [nom for nom in argent if _est_un_tout(nom) and not mesures[nom].une_fois_par]
    entiers = [nom for nom in entiers if not _est_avant_remise(nom, argent)]
    plus_gros = max((totaux[nom] for nom in entiers), default=0)
    choisi = min(argent, key=eloignement, default="")
    return etude.notice.montant or (choisi if _est_sur(etude, choisi, totaux) else "")


def _est_avant_remise(nom: str, autres: Iterable[str]) -> bool:
    """A list price, or a gross amount beside a net one. Pay, though, is spoken of gross."""
    sens = concepts_de(nom)
    net = any("net" in concepts_de(autre) for autre in autres)
    return "catalogue" in sens or ("brut" in sens and net and "salaire" not in sens)


def _accessoires(sens: frozenset[str]) -> frozenset[str]:
    """What makes an amount a side one. `Gross Pay`, though, is no payment on account."""
    return sens & (_ACCESSOIRES - {"paiement"} if "salaire" in sens else _ACCESSOIRES)


def _vendus(etude: Etude) -> set[str]:
    """A carrier sells carriage."""
    return {"port"} if concepts_de(etude.titre) & {"expedition", "transport", "envoi"} else set()


def _est_sur(etude: Etude, nom: str, totaux: Mapping[str, float]) -> bool:
    """Where the row's own amount is missing, no refund, deposit or half of it stands in."""
    sens, titre = concepts_de(nom), concepts_de(etude.titre)
    autres = [concepts_de(autre) for autre in totaux if autre != nom]
    # A list of payments has no balance due.
    vendus = _vendus(etude)
    vendus |= set() if any(s & {"reste", "impaye"} for s in autres) else {"paiement"}
    if not nom or _accessoires(sens) - vendus - titre or sens & {"debit", "credit"} - titre:
        return False
    if _est_un_tout(nom) or sens & titre or "total" in mots_de(nom):
        return True
    cellules = etude.profil[nom].echantillon
    rare = sum(not cellule for cellule in cellules) > len(cellules) * _PART_VIDE
    rivaux = [
        autre
        for autre in totaux
        if autre != nom and not _est_avant_remise(autre, totaux) and "ttc" not in concepts_de(autre)
    ]
    if sens & {*_PRINCIPAUX} - {"montant"}:
        return not rare
    return not rare and all(concepts_de(autre) & {*_ACCESSOIRES, "cout"} for autre in rivaux)


def _total(etude: Etude, nom: str) -> float:
    cellules = etude.profil[nom].echantillon
    return sum(abs(c) for c in cellules if isinstance(c, int | float)) if cellules else math.inf


def _est_un_tout(nom: str) -> bool:
    sens = concepts_de(nom)
    nomme = sens & {"prix", "loyer", "prime", "cotisation", "salaire", "honoraires"}
    return grain.est_un_montant_nu(nom) or bool(nomme and not _accessoires(sens))


def colonnes_de_sens(etude: Etude, chiffre: str) -> list[str]:
    """Those that tell purchases from sales, or money in from money out, where no sign does."""
    if (etude.profil[chiffre].minimum or 0) < 0 or etude.profil.part_vide(chiffre) > _PART_VIDE / 2:
        return []

    def oppose(nom: str) -> bool:
        valeurs = etude.profil[nom].valeurs
        sens = [concepts_de(valeur) for valeur in valeurs if len(sens_des_mots(valeur)) == 1]
        # An `Inbound` lead is no money coming in.
        return (
            len(valeurs) <= 4
            and bool(concepts_de(nom) & _DIRECTIONS)
            and any(
                any(un in s for s in sens) and any(autre in s for s in sens)
                for un, autre in _OPPOSES
                if un != "entree" or etude.themes & _MOUVEMENTS
            )
        )

    return [*filter(oppose, grain.de_role(etude.roles, "categorie"))]


def est_de_l_argent(mesure: Mesure) -> bool:
    monetaire = concepts_de(mesure.colonne) & {"solde", "montant", "mrr", "arr", "eur"}
    return mesure.role == "montant" or (mesure.role == "niveau" and bool(monetaire))


def noms_des_montants(etude: Etude, mesures: Mapping[str, Mesure]) -> dict[str, list[str]]:
    """Which column is the revenue, and which the spending, where no header says so."""
    sens = {nom: concepts_de(nom) for nom in mesures}
    noms: dict[str, list[str]] = defaultdict(list)
    if principal := montant_principal(etude, mesures):
        noms[principal].append("montant")
    # Beside a `VAT`, `Net` is before it and `Gross` after.
    for nom in mesures if any("tva" in s for s in sens.values()) else ():
        taxes = (("net", "HT"), ("brut", "TTC"))
        noms[nom] += [taxe for dit, taxe in taxes if sens[nom] - {"montant", "eur"} == {dit}]
    couts = [nom for nom in mesures if sens[nom] & _COUTS and est_de_l_argent(mesures[nom])]
    for nom in (nom for nom in couts if {"cout", "achat"} <= sens[nom]):
        noms[nom].append("coût")  # It is what a margin takes away.
    libre = montant_principal(etude, {nom: m for nom, m in mesures.items() if nom not in couts})
    # Where prices are before tax, an amount with tax is not the revenue.
    taxe = "ttc" in sens.get(libre, ()) and any("ht" in autre for autre in sens.values())
    if not libre or taxe or (etude.referencee and etude.titre_de_referentiel):
        return noms
    if colonnes_de_sens(etude, libre) or concepts_de(libre) & {"reclamation", "sinistre"}:
        return noms
    anonyme = not any(
        concept(nom).nature in ("montants", "quantites", "niveaux")
        for nom in sens[libre] - _RECETTES - {"realise", "nuit"}
    )
    # In a list of gifts or of expenses, that word names the amount too.
    objets = concepts_de(f"{etude.titre} {etude.date}") & _OBJETS.keys()
    noms[libre] += [_OBJETS[objet] for objet in sorted(objets) if anonyme]
    achats = etude.themes & _ACHATS and not concepts_de(etude.titre) & _VENTES
    ventes = etude.themes & _VENTES or (etude.themes & {"commande", "facture", "ht"} and not achats)
    # A bare amount is what was taken in, unless the table is about money that goes elsewhere.
    nu = grain.est_un_montant_nu(libre, "paiement")
    ventes = ventes or (nu and not etude.themes & {*_ACHATS, *_AUTRES})
    # A table of budgets alone holds nothing that was spent.
    prevu = "budget" in concepts_de(etude.titre) and "realise" not in etude.themes
    prevu = prevu and not mesures[libre].cloisons
    if anonyme and achats and not (couts or prevu or sens[libre] & _RECETTES):
        noms[libre] += ["dépense", "coût", "achat"]
    if (
        anonyme
        and (ventes or sens[libre] & _RECETTES)
        and not any("ca" in autre for autre in sens.values())
    ):
        noms[libre] += ["chiffre d'affaires"]
    return noms

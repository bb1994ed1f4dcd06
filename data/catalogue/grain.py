"""How a table's rows hang together: its documents, its dates, and what repeats from row to row."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, permutations

from data.catalogue.lexique import concepts_de, est_un_code, natures_de, sens_des_mots
from data.catalogue.modele import Role
from data.catalogue.mots import mots_de
from data.catalogue.profil import ProfilTable
from data.catalogue.roles import MESURES, role_de
from data.structure import Table
from data.texte import plier

Roles = Mapping[str, Role]
_ENTREES = {"entree", "debut", "souscription", "inscription", "acquisition"}
_SORTIES = {"sortie", "resiliation", "fin"}
# Dates that say what is expected of a row, or what became of it, rather than when it stands.
_SECONDAIRES = {"echeance", "naissance", "prevu", "objectif", "modification", "dernier", "fin"}
_SECONDAIRES |= {"saisie"}
_ISSUES = {
    "paiement",
    "cloture",
    "resolution",
    "validation",
    "sortie",
    "retour",
    "reparation",
    "realise",
    "rendu",
}
# What was booked or ordered counts when it takes place, unless the rows are the orders.
_PREALABLES = {"reservation", "devis", "commande"}
# What belongs to a thing, and does not grow with the number of rows about it.
_ATTRIBUTS = {"surface", "hectare", "population", "plafond", "puissance", "effectif"}
_D_UN_DOCUMENT = {"port", "facture", "commande", "piece", "ticket"}
# What has a price before anyone buys it.
_TARIFES = {"produit", "prestation", "prix", "catalogue", "logement", "formule", "releve"}
_TARIFES |= {"session", "formation", "evenement", "ouvrage"}
_PAR = {"/", "par", "per"}
_REPETITIONS_PROBANTES = 8
_COLONNES_VOISINES = 20


def roles_de(table: Table, profil: ProfilTable, corriges: Roles) -> dict[str, Role]:
    """Each readable column's role, once the table's shape is taken into account."""
    roles = {
        colonne.nom: corriges.get(colonne.nom) or role_de(table, colonne, profil)
        for colonne in table.colonnes
        if not colonne.masquee and colonne.type != "autre"
    }
    roles |= _entree_et_sortie(roles, profil)
    if "document" not in roles.values() and (document := _document(table, roles, profil)):
        roles[document] = "document"
    for nom in de_role(roles, "niveau"):
        if not _est_un_historique(table, roles, profil, nom):
            argent = concepts_de(nom) & {"solde", "montant", "mrr", "arr", "eur"}
            roles[nom] = "montant" if argent else "quantite"
    roles |= _parties(table, roles) | _prix_des_lignes(table, roles, profil)
    sujets = concepts_de(f"{cle_des_lignes(table, roles, profil)} ; {table.nom}")
    if "produit" in sujets and not de_role(roles, "date"):
        # In a list of products, a cost is that of one unit.
        roles |= {nom: "prix" for nom in de_role(roles, "montant") if "cout" in concepts_de(nom)}
    return roles | {nom: role for nom, role in corriges.items() if nom in roles}


def _parties(table: Table, roles: Roles) -> dict[str, Role]:
    """`Dont tarif réduit` is a part of the figure before it."""
    return {
        colonne.nom: roles[avant.nom]
        for avant, colonne in pairwise(table.colonnes)
        if mots_de(colonne.nom)[:1] == ["dont"] and avant.type == colonne.type
        if roles.get(colonne.nom) in MESURES and roles.get(avant.nom) in ("montant", "quantite")
    }


def _prix_des_lignes(table: Table, roles: Roles, profil: ProfilTable) -> dict[str, Role]:
    """With no quantity to multiply and no total beside it, the price of a job is its amount."""
    sujets = concepts_de(table.nom) | concepts_de(cle_des_lignes(table, roles, profil))
    multiplie = any("quantite" in concepts_de(nom) for nom in de_role(roles, "quantite", "niveau"))
    totalise = any(est_un_montant_nu(nom) for nom in de_role(roles, "montant", "niveau"))
    if multiplie or totalise or sujets & _TARIFES or not de_role(roles, "date", "entree"):
        return {}
    choses = {*sujets, "prix", "transport", "prestation", "sejour", "trajet", "intervention"}
    prix = de_role(roles, "prix")
    # The only money of a dated row is its amount, unless its name says per what.
    seul = len(prix) == 1 and not de_role(roles, "montant") and not {*mots_de(prix[0])} & _PAR
    seul = seul and not natures_de(concepts_de(prix[0]) - {"prix"}) - {"generiques"}
    return {nom: "montant" for nom in prix if seul or est_un_montant_nu(nom, *choses)}


def est_un_montant_nu(nom: str, *autres: str) -> bool:
    """`Mt net HT` is the row's own amount, and `Mt indemnité` that of something else."""
    neutres = {"montant", "ca", "ht", "ttc", "net", "eur", "facture", "facturer", "final", *autres}
    return all(sens & {*neutres, "annuel", "mensuel"} for sens in sens_des_mots(nom))


def de_role(roles: Roles, *voulus: str) -> list[str]:
    return [nom for nom, role in roles.items() if role in voulus]


def cle_des_lignes(table: Table, roles: Roles, profil: ProfilTable) -> str:
    """The column that names each row, if one does."""
    if table.cle_primaire:
        cle, *autres = table.cle_primaire
        return cle if cle in roles and not autres else ""
    premieres = de_role(dict([*roles.items()][:3]), "identifiant", "categorie")
    uniques = [nom for nom in premieres if profil.est_unique(nom) and profil.lignes > 1]
    codes = [nom for nom in uniques if roles[nom] == "identifiant"]
    uniques = [
        nom
        for nom in uniques
        if len({plier(v).strip() for v in profil[nom].valeurs}) == profil.lignes
    ]
    return next(iter(codes or [nom for nom in uniques if nom == next(iter(roles))]), "")


def date_principale(table: Table, roles: Roles, profil: ProfilTable) -> str:
    return next(iter(dates_plausibles(table, roles, profil) or de_role(roles, "annee")), "")


def dates_plausibles(table: Table, roles: Roles, profil: ProfilTable) -> list[str]:
    """Those that its rows may go by, the likeliest first. One alone, if its name settles it."""
    cles = [cle_des_lignes(table, roles, profil), *de_role(roles, "document")]
    numerotes = {c for nom in cles for c in concepts_de(nom)} - {"numero"}
    sujets = numerotes.union(*map(concepts_de, mots_de(table.nom)))
    prealables = _PREALABLES - (numerotes & {"commande", "devis"})
    prealables |= {"creation"} if "reservation" in numerotes else set()

    def est_sienne(nom: str) -> bool:
        sens = concepts_de(nom) - {"date"}
        return sens_des_mots(nom) == (frozenset({"date"}),) or bool(sens & sujets - prealables)

    def eloignement(nom: str) -> tuple[bool, ...]:
        sens, sienne = concepts_de(nom), est_sienne(nom)
        vide = profil.part_vide(nom) > (0.1 if sienne and not sens & _ISSUES else 0.02)
        return (
            vide,
            bool(sens & _SECONDAIRES),
            bool(sens & prealables),
            not sienne,
            not sens & numerotes,
        )

    dates = [n for n in de_role(roles, "date", "entree") if "naissance" not in concepts_de(n)]
    premiere, *autres = sorted(dates, key=eloignement) or [""]
    if not premiere or est_sienne(premiere) or roles[premiere] == "entree":
        # What a bill is for may count in the period that it covers.
        periodes = [nom for nom in autres if {"debut", "mois"} <= concepts_de(nom)]
        return [premiere, *periodes] * bool(premiere)
    # A date that some rows still wait for is what became of them.
    ecartees = {*_SECONDAIRES, *_ISSUES, *prealables, "achat"}
    faits = (nom for nom in autres if not concepts_de(nom) & ecartees)
    return [premiere, *(nom for nom in faits if profil.part_vide(nom) <= 0.02)]


def _entree_et_sortie(roles: Roles, profil: ProfilTable) -> dict[str, Role]:
    """Rows that come and go: the date of leaving is empty for those that are still there."""
    dates = de_role(roles, "date")
    entrees = [n for n in dates if concepts_de(n) & _ENTREES and profil.part_vide(n) < 0.02]
    sorties = [
        nom
        for nom in dates
        if concepts_de(nom) & _SORTIES
        and not concepts_de(nom) & {"essai", "prevu"}
        and profil.part_vide(nom) > 0.15
    ]
    return {entrees[0]: "entree", sorties[0]: "sortie"} if entrees and sorties else {}


def _document(table: Table, roles: Roles, profil: ProfilTable) -> str:
    """The number that several lines share, with their date: an invoice, an order, a receipt."""
    date = date_principale(table, roles, profil)
    liees = {nom for cle in table.cles_etrangeres for nom in cle.colonnes}
    for nom in de_role(dict([*roles.items()][:6]), "identifiant"):
        vu, sens = profil[nom], concepts_de(nom)
        repete = profil.lignes / 30 < vu.distinctes < vu.remplies == profil.lignes
        # With few rows or no date, sharing a date proves nothing: the name must say it.
        probant = bool(date) and len(vu.echantillon) - profil.combinaisons(nom) >= 8
        nomme = sens & _D_UN_DOCUMENT or sens & {"ecriture", "vente", "note_frais", "devis"}
        du_meme_jour = not date or profil.determine(nom, date)
        if repete and du_meme_jour and (nomme or probant) and nom not in liees:
            return nom
    return ""


def _est_un_historique(table: Table, roles: Roles, profil: ProfilTable, niveau: str) -> bool:
    """Whether rows restate the same things date after date. An invoice's balance adds up."""
    if not (date := date_principale(table, roles, profil)) or roles[date] == "entree":
        return False
    if roles[date] == "annee" and cle_des_lignes(table, roles, profil):
        return False  # The vintage of a wine does not date its stock.
    if not profil.lignes or solde_courant(roles, profil, niveau):
        return True
    cles = [cle_des_lignes(table, roles, profil), *de_role(roles, "document")]
    sujets = {c for cle in cles for c in concepts_de(cle)} - {"numero", "ligne", "releve"}
    return not sujets or profil[date].distinctes * 5 <= profil.lignes


def titulaire(roles: Roles, profil: ProfilTable) -> str:
    """Whose level each row gives, when holders are not all restated on the same dates."""
    candidats = de_role(roles, "identifiant", "categorie")
    comptes = [n for n in candidats if concepts_de(n) & {"compte", "banque"}]
    return next((nom for nom in comptes if 1 < profil[nom].distinctes < profil.lignes), "")


def solde_courant(roles: Roles, profil: ProfilTable, niveau: str) -> int:
    """1 if each row's balance is that of the row above plus its movement, -1 if below, else 0."""
    lignes: dict[object, list[int]] = {}
    tenus = profil[titulaire(roles, profil)].echantillon
    soldes = profil[niveau].echantillon
    for rang in (rang for rang, solde in enumerate(soldes) if solde is not None):
        lignes.setdefault(tenus[rang] if tenus else None, []).append(rang)
    paires = [paire for rangs in lignes.values() for paire in pairwise(rangs)][:200]
    mouvements = [profil[nom].echantillon for nom in de_role(roles, "montant") if nom != niveau]
    for sens in (1, -1):
        expliquees = sum(
            any(
                abs(abs(soldes[b] - soldes[a]) - abs(m[b if sens == 1 else a] or 0)) < 0.011
                for m in mouvements[:_COLONNES_VOISINES]
                if m
            )
            and soldes[a] != soldes[b]
            for a, b in paires
        )
        if expliquees >= max(2, 0.9 * len(paires)):
            return sens
    return 0


def repetitions(roles: Roles, profil: ProfilTable) -> dict[str, str]:
    """By figure, the column whose rows seem to repeat it. The whole table must confirm it."""
    trouvees = {}
    documents = de_role(roles, "document")
    for nom in de_role(roles, "montant", "quantite", "note"):
        sens = concepts_de(nom)
        choses = de_role(roles, "identifiant", "categorie") if sens & _ATTRIBUTS else documents
        for cle in sorted(choses, key=lambda cle: profil[cle].distinctes):
            redites = len(profil[cle].echantillon) - profil.combinaisons(cle)
            annoncee = sens & (_ATTRIBUTS | _D_UN_DOCUMENT | concepts_de(cle) - {"numero"})
            probante = redites >= (1 if annoncee else _REPETITIONS_PROBANTES)
            variee = profil.combinaisons(nom) > (1 if annoncee else profil.combinaisons(cle) / 4)
            if probante and variee and profil.determine(cle, nom):
                trouvees[nom] = cle
                break
    return trouvees


@dataclass(frozen=True)
class Quotient:
    """`facteur` * (`haut` - `retranche`) / `bas`."""

    haut: str
    bas: str
    retranche: str = ""
    facteur: int = 1


def quotient_de(nom: str, roles: Roles, profil: ProfilTable) -> Quotient | None:
    """The two columns that a rate or an average was worked out from, row after row."""
    rangs = {colonne: rang for rang, colonne in enumerate(roles)}
    additives = de_role(roles, "montant", "quantite", "duree", "niveau")
    voisines = sorted(additives, key=lambda autre: abs(rangs[autre] - rangs[nom]))
    for haut, bas in permutations(voisines[:_COLONNES_VOISINES], 2):
        for facteur in (100, 1):
            for essai in (
                Quotient(haut, bas, "", facteur),
                Quotient(haut, bas, bas, facteur),
                Quotient(bas, bas, haut, facteur),
            ):
                if _redonne(essai, nom, profil):
                    return essai
    return None


def _redonne(quotient: Quotient, nom: str, profil: ProfilTable) -> bool:
    cellules = profil[nom].echantillon[:200]
    hauts, bas = profil[quotient.haut].echantillon, profil[quotient.bas].echantillon
    retranches = profil[quotient.retranche].echantillon or (0,) * len(cellules)
    vues: set[float] = set()
    for cellule, a, b, r in zip(cellules, hauts, bas, retranches, strict=False):
        if cellule is None or a is None or r is None or not b:
            continue
        decimales = len(f"{cellule:.6f}".rstrip("0").partition(".")[2])
        arrondi = 0.51 * 10 ** -max(decimales, 0 if abs(cellule) > 2 else 2)
        if abs(quotient.facteur * (a - r) / b - cellule) > max(arrondi, abs(cellule) / 500):
            return False
        vues.add(cellule)
    return len(vues) > 2


def libelle_du_code(code: str, roles: Roles, profil: ProfilTable) -> str:
    """`Raison sociale`, beside `Code client`: the column that says the same thing in words."""
    noms, sujet = [*roles], concepts_de(code) - {"numero"}
    rang, nombre = noms.index(code), profil[code].distinctes
    for nom in [*noms[rang + 1 : rang + 4], *noms[max(0, rang - 1) : rang]]:
        sens = concepts_de(nom)
        if roles[nom] != "categorie" or est_un_code(nom) or not profil.determine(code, nom):
            continue
        nomme = sens & {"libelle", "societe"} or (sens & sujet and len(sens_des_mots(nom)) == 1)
        un_par_un = profil[nom].distinctes == nombre and "categories" not in natures_de(
            sens - sujet
        )
        if (nomme and profil[nom].distinctes >= 0.7 * nombre) or (un_par_un and nombre > 3):
            return nom
    return ""


def mesures_de(roles: Roles) -> list[str]:
    return de_role(roles, *MESURES)

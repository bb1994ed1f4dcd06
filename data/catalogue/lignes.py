"""What a table's rows are called, and what may be said to have happened to all of them."""

from collections import Counter

from data.catalogue import glossaire
from data.catalogue.glossaire import aerer, contient, sans_unite
from data.catalogue.mots import LIAISONS, cle_de
from data.structure import Table


def nom_court(table: Table) -> str:
    return aerer(table.nom.rpartition(".")[2])


def sujet(table: Table) -> str:
    """What to call a row. A file's name says less than its key does, and its years nothing."""
    nom, de_la_cle = nom_court(table).lower(), nom_dans_la_cle(table)
    nom = " ".join(mot for mot in nom.split() if not mot.isdigit()) or nom
    return nom if len(de_la_cle) < 4 or {*cle_de(de_la_cle)} <= {*cle_de(nom)} else de_la_cle


def nom_dans_la_cle(table: Table) -> str:
    """`session`, where the key is `Code session`."""
    mots = aerer(table.cle_primaire[0]).lower().split() if len(table.cle_primaire) == 1 else []
    pleins = [m for m in mots if m not in LIAISONS and not glossaire.est_un_code(m)]
    return pleins[0].removeprefix("d'") if len(pleins) == 1 < len(mots) else ""


def _dates(table: Table) -> list[str]:
    return [c.nom for c in table.colonnes if c.type in ("date", "horodatage")]


def _activites(table: Table) -> list[glossaire.Famille]:
    """Those that the table's name, its key, its only date or several of its columns speak of."""
    dates = _dates(table)
    complements = Counter(cle_de(sans_unite(c.nom))[-1:] for c in table.colonnes if " de " in c.nom)
    repetes = [cle[0] for cle, nombre in complements.items() if nombre > 1 and dates]
    indices = " ".join([nom_court(table), nom_dans_la_cle(table), *repetes])
    return glossaire.familles("activites", f"{indices} {dates[0] if len(dates) == 1 else ''}")


def sont_des_ventes(table: Table) -> bool:
    return any(contient(nom, "ventes") for nom in (nom_court(table), *_dates(table)[:1]))


def noms_des_lignes(table: Table) -> list[str]:
    """Words that may stand for the rows, unless a column bears that very name."""
    personnel = any(contient(colonne.nom, "personnel") for colonne in table.colonnes)
    return [
        *glossaire.liste("lignes"),
        *glossaire.fragments(nom_court(table)),
        *glossaire.liste("personnes") * personnel,
        *(nom for activite in _activites(table) for nom in activite["noms"]),
    ]


def verbes_des_montants(table: Table) -> list[str]:
    """In a table of expenses, `dépensé` asks for its amount."""
    return [verbe for activite in _activites(table) for verbe in activite.get("montant", ())]


def verbes_des_lignes(table: Table) -> list[str]:
    """In a table of sessions, `organisées` is true of every row."""
    return [verbe for activite in _activites(table) for verbe in activite["verbes"]]

"""A controller's files, as tables to check against and as the text that an ERP exports."""

import random
from datetime import date, timedelta

import pandas as pd

AGENCES = {"Lille": "Nord", "Arras": "Nord", "Nantes": "Ouest", "Rennes": "Ouest", "Lyon": "Est"}
ARTICLES = {"Bureau": 240, "Fauteuil": 130, "Lampe": 35}
SERVICES = ("Achats", "Informatique", "Logistique", "Marketing")
MOIS = [date(annee, mois, 1) for annee in (2025, 2026) for mois in range(1, 13)]


def en_csv(table):
    return table.to_csv(sep=";", decimal=",", index=False, date_format="%d/%m/%Y")


def ventes(fin=date(2026, 12, 18)):
    """Invoice lines. `Corse` has sales and no budget."""
    hasard, lignes, jour = random.Random(7), [], date(2025, 1, 1)
    while jour <= fin:
        for _ in range(3):
            agence, article = hasard.choice([*AGENCES, "Bastia"]), hasard.choice([*ARTICLES])
            quantite = hasard.randint(1, 9)
            montant = round(quantite * ARTICLES[article] * hasard.uniform(0.9, 1.1), 2)
            lignes.append(
                {
                    "N° pièce": f"FA{len(lignes):06}",
                    "Date pièce": pd.Timestamp(jour),
                    "Raison sociale": f"Maison {hasard.randint(1, 40)}",
                    "Région": AGENCES.get(agence, "Corse"),
                    "Agence": agence,
                    "Article": article,
                    "Qté": quantite,
                    "Montant HT (€)": montant,
                    "Marge (€)": round(montant * hasard.uniform(0.2, 0.4), 2),
                }
            )
        jour += timedelta(days=1)
    return pd.DataFrame(lignes)


def budget():
    """By month and region. `Sud` has a budget and no sales."""
    hasard = random.Random(8)
    return pd.DataFrame(
        {"Mois": f"{mois:%m/%Y}", "Région": region, "Budget CA (€)": hasard.randint(90, 220) * 100}
        for mois in MOIS[12:]
        for region in ("Nord", "Ouest", "Est", "Sud")
    )


def grand_livre():
    """Costs, with the budget as rows. It runs to December, and the actuals to November."""
    hasard = random.Random(9)
    return pd.DataFrame(
        {
            "Période": pd.Timestamp(mois),
            "Scénario": scenario,
            "Service": service,
            "Nature de charge": nature,
            "Montant (€)": hasard.randint(100_000, 900_000) / 100,
        }
        for mois in MOIS
        for scenario in ("Réel", "Budget")
        for service in (*SERVICES, *["Juridique"] * (scenario == "Budget"))
        for nature in ("Honoraires", "Déplacements", "Loyers")
        if scenario == "Budget" or mois < MOIS[-1]
    )


def couts():
    """The budget beside the actuals, which are empty for December."""
    hasard = random.Random(10)
    return pd.DataFrame(
        {
            "Mois": f"{mois:%Y-%m}",
            "Centre de coût": service,
            "Poste": poste,
            "Budget": hasard.randint(20, 90) * 100,
            "Réalisé": hasard.randint(200_000, 900_000) / 100 if mois < MOIS[-1] else None,
        }
        for mois in MOIS[12:]
        for service in SERVICES
        for poste in ("Salaires", "Licences", "Énergie")
    )

"""Scores the local model on Chinook, with the derived catalogue and then with chinook.toml.

    python -m scripts.evaluer_chinook PATH/chinook.sqlite

The questions are model-written, and were in sight while the reader was built.
"""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from agent import evaluation
from agent.evaluation import Cas

TABLES = "Album Artist Customer Employee Genre Invoice InvoiceLine MediaType Playlist Track"
PISTES = (
    "Track t JOIN Genre g USING (GenreId) JOIN Album b USING (AlbumId) "
    "JOIN Artist a USING (ArtistId)"
)
VENTES = f"{PISTES} JOIN InvoiceLine l USING (TrackId) JOIN Invoice i USING (InvoiceId)"
CA, ANNEE = "SUM(l.UnitPrice * l.Quantity)", "strftime('%Y', InvoiceDate)"
QUESTIONS = {
    "derive": {
        "How many customers are there?": "COUNT(*) FROM Customer",
        "number of customers by country": "Country, COUNT(*) FROM Customer GROUP BY 1",
        "combien de clients en France ?": "COUNT(*) FROM Customer WHERE Country = 'France'",
        "How many tracks per genre?": f"g.Name, COUNT(*) FROM {PISTES} GROUP BY 1",
        "total by billing country": "BillingCountry, SUM(Total) FROM Invoice GROUP BY 1",
        "invoice total by year": f"{ANNEE}, SUM(Total) FROM Invoice GROUP BY 1",
        "average invoice total in 2023": f"AVG(Total) FROM Invoice WHERE {ANNEE} = '2023'",
        "max total": "MAX(Total) FROM Invoice",
        "top 3 artists by number of tracks": (
            f"a.Name FROM {PISTES} GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 3"
        ),
        "how many albums does Iron Maiden have?": (
            "COUNT(*) FROM Album JOIN Artist USING (ArtistId) WHERE Name = 'Iron Maiden'"
        ),
        "quantity by genre": f"g.Name, SUM(Quantity) FROM {VENTES} GROUP BY 1",
        "how many tracks were never sold?": (
            "COUNT(*) FROM Track WHERE TrackId NOT IN (SELECT TrackId FROM InvoiceLine)"
        ),
    },
    "ecrit": {
        "revenue by genre in 2023": f"g.Name, {CA} FROM {VENTES} WHERE {ANNEE} = '2023' GROUP BY 1",
        "top 3 artists by revenue": f"a.Name FROM {VENTES} GROUP BY 1 ORDER BY {CA} DESC LIMIT 3",
        "CA par année en Allemagne": (
            f"{ANNEE}, {CA} FROM {VENTES} WHERE BillingCountry = 'Germany' GROUP BY 1"
        ),
        "What share of revenue comes from Rock?": (
            f"100.0 * {CA} FILTER (WHERE g.Name = 'Rock') / {CA} FROM {VENTES}"
        ),
        "revenue growth from 2022 to 2023": (
            f"100.0 * {CA} FILTER (WHERE {ANNEE} = '2023') / {CA} FILTER (WHERE {ANNEE} = '2022')"
            f" - 100 FROM {VENTES}"
        ),
        "how many customers spent more than $45?": (
            "COUNT(*) FROM (SELECT 1 FROM Invoice GROUP BY CustomerId HAVING SUM(Total) > 45)"
        ),
        "average length by genre": f"g.Name, AVG(Milliseconds / 60000.0) FROM {PISTES} GROUP BY 1",
        "revenue and number of invoices by country, excluding the United States": (
            "BillingCountry, SUM(Total), COUNT(*) FROM Invoice WHERE BillingCountry <> 'USA'"
            " GROUP BY 1"
        ),
    },
}


async def evaluer(source: str) -> bool:
    epreuves = []
    for question, sql in QUESTIONS[source].items():
        cas = Cas(question=question, sql=f"SELECT {sql}")
        attendu = evaluation.resultat_attendu(cas, source)
        epreuves.append(await evaluation.eprouver(cas, attendu, source))
    bilan = evaluation.bilan(epreuves)
    print(f"{source}: {bilan['juste']} right, {bilan['faux']} wrong, {bilan['decline']} declined")
    for echec in bilan["echecs"]:
        print(f"  {echec['question']}: {echec['texte'][:300]}")
    return not bilan["echecs"]


def main(base: Path) -> int:
    derive = {"base": str(base.resolve()), "tables": TABLES.split()}
    ecrit = {**derive, "catalogue": str(Path(__file__).with_name("chinook.toml").resolve())}
    with TemporaryDirectory(ignore_cleanup_errors=True) as dossier:
        reglages = tomlkit.dumps({"sources": {"derive": derive, "ecrit": ecrit}})
        Path(dossier, "vigie.toml").write_text(reglages, encoding="utf-8")
        os.environ.update(VIGIE_DOSSIER=dossier, MODEL="local")
        reussites = [asyncio.run(evaluer(source)) for source in QUESTIONS]
    return 0 if all(reussites) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)

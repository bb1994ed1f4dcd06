"""What the name of a file or a sheet says: its series, its period, and whether it adds up."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from data.importation.periodes import PeriodeNommee, chercher_periode
from data.importation.vocabulaire import mots_du_nom

_EDITION = re.compile(
    r"copie|copy|final|def|corrigee?s?|rectifi\w+|corrected|fixed|maj|new|nouveau|nouvelle|bis"
    r"|v|version|semaine|week|mois|month|s|w|t|q|de|du|au|of|to|et"
)
_SCENARIOS = re.compile(
    r"budget\w*|reel\w*|realis\w+|actuals?|prev(u|ue|us|i\w*)?|forecasts?|objectifs?|targets?|plan"
    r"|cibles?|estim\w+|revise\w*|atterrissage|scenarios?|hypotheses?|optimist\w*|pessimist\w*"
    r"|avant|apres|before|after|ecarts?|variances?|brut|net|ht|ttc|eur|usd|gbp|chf"
)
_FLUX = re.compile(
    r"ventes?|sales|achats?|purchases?|recettes?|depenses?|produits|charges|revenu\w*|income"
    r"|expenses?|costs?|couts?|entrees?|sorties?|actif|passif|assets|liabilities|debits?|credits?"
    r"|\w*caissements?|clients|fournisseurs|customers|suppliers|devis|factures|commandes|retours"
    r"|(im|ex)portations|quantites?|volumes?|montants?|prix|marges?|ca|effectifs?|v\d+"
)
_RECAPITULATIF = re.compile(
    r"\b(tota(l|ux|ls)|synthese|recap\w*|cumul\w*|consolid\w+|summary|ensemble|global\w*|ytd"
    r"|annuel\w*|annee|tous|toutes|all|france)\b"
)
_EXTENSION = re.compile(r"(?i)\.(csv|tsv|txt|xls\w?|ods|parquet|html?)( \(\d+\))?$")


def _nu(nom: str) -> str:
    return _EXTENSION.sub("", PurePath(nom).name)


def periode_de(nom: str) -> PeriodeNommee | None:
    lue = chercher_periode(_nu(nom))
    return lue[0] if lue else None


def sans_periode(mots: Iterable[str]) -> list[str]:
    return [m for m in mots if not (re.fullmatch(r"[stqwm]?\d+", m) or chercher_periode(m))]


def serie(nom: str) -> str:
    """`ventes_2026-03.csv`, `Ventes avril.xlsx` and `ventes (1).csv` are all `ventes`."""
    mots = sans_periode(re.findall(r"[^\W\d_]+", mots_du_nom(_nu(nom))))
    return " ".join(mot for mot in mots if not _EDITION.fullmatch(mot))


def recapitule(nom: str) -> bool:
    return bool(_RECAPITULATIF.search(mots_du_nom(_nu(nom))))


def sont_des_variantes(noms: Iterable[str]) -> bool:
    """`Budget` and `Réel`, or `Recettes` and `Dépenses`; not `Lyon` and `Nice`."""
    tous = [mots_du_nom(_nu(nom)).split() for nom in set(noms)]

    def sortes(motif: re.Pattern[str]) -> set[frozenset[str]]:
        return {frozenset(m.rstrip("s") for m in mots if motif.fullmatch(m)) for mots in tous}

    numerotes = len(tous) > 1 and all(
        any(re.fullmatch("scenario|hypothese", mot) for mot in mots) for mots in tous
    )
    return numerotes or len(sortes(_SCENARIOS)) > 1 or len(sortes(_FLUX) - {frozenset()}) > 1

"""Days, weeks, months, quarters, half-years and years: in Python, in words and in SQL."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache

from babel.dates import format_interval
from dateutil.relativedelta import relativedelta

from agent.indicateurs.demande import EXERCICE, GRAINS, HEURE, JOUR_SEMAINE, Periode
from data.formats import formater_date, locale_courante
from data.langue import N_, _, langue_courante
from data.structure import Dialecte

MOIS_PAR_GRAIN = {"mois": 1, "trimestre": 3, "semestre": 6, "annee": 12}
JOURS_PAR_GRAIN = {"jour": 1, "semaine": 7}
LIBELLES = {
    "jour": N_("jour"),
    "semaine": N_("semaine"),
    "mois": N_("mois"),
    "trimestre": N_("trimestre"),
    "semestre": N_("semestre"),
    "annee": N_("année"),
    EXERCICE: N_("exercice"),
    JOUR_SEMAINE: N_("jour de la semaine"),
    HEURE: N_("heure"),
}
SECONDES = {"minutes": 60, "heures": 3600, "jours": 86_400, "mois": 2_629_800, "annees": 31_557_600}
UN_JOUR = timedelta(days=1)


def decaler(jour: date, grain: str, nombre: int) -> date:
    mois, jours = MOIS_PAR_GRAIN.get(grain, 0), JOURS_PAR_GRAIN.get(grain, 0)
    return jour + relativedelta(months=mois * nombre, days=jours * nombre)


@lru_cache(maxsize=4096)
def bornes(jour: date, grain: str) -> tuple[date, date]:
    """The first and last days of the week, month… that holds `jour`. Weeks start on Monday."""
    if mois := MOIS_PAR_GRAIN.get(grain):
        debut = date(jour.year, (jour.month - 1) // mois * mois + 1, 1)
    else:
        debut = jour - timedelta(days=jour.weekday() % JOURS_PAR_GRAIN[grain])
    return debut, decaler(debut, grain, 1) - UN_JOUR


def grain_de(periode: Periode) -> str | None:
    """The grain of which the period is exactly one unit."""
    debut, fin = periode.debut, periode.fin
    return next((g for g in GRAINS if debut and bornes(debut, g) == (debut, fin)), None)


def decaler_periode(periode: Periode, grain: str, nombre: int) -> Periode:
    debut = periode.debut and decaler(periode.debut, grain, nombre)
    # From the next day, so that a month's end stays a month's end.
    fin = periode.fin and decaler(periode.fin + UN_JOUR, grain, nombre) - UN_JOUR
    return Periode(debut=debut, fin=fin and max(fin, debut or fin), axe=periode.axe)


def recul(periode: Periode, reference: Periode) -> tuple[int, str] | None:
    """How many years or months, if any, bring `periode` back onto `reference`."""
    if not (periode.debut and reference.debut):
        return None
    mois = 12 * (periode.debut.year - reference.debut.year)
    mois += periode.debut.month - reference.debut.month
    ramenee = decaler_periode(periode, "mois", -mois)
    if mois <= 0 or (ramenee.debut, ramenee.fin) != (reference.debut, reference.fin):
        return None
    return (mois // 12, "annee") if mois % 12 == 0 else (mois, "mois")


def exercice(annee_de_cloture: int, premier_mois: int) -> Periode:
    debut = date(annee_de_cloture - (premier_mois > 1), premier_mois, 1)
    return Periode(debut=debut, fin=decaler(debut, "annee", 1) - UN_JOUR)


def unites_entre(debut: date, fin: date, grain: str) -> Iterator[tuple[date, date]]:
    """The first and last days of each week, month… that those days touch."""
    while debut <= fin:
        yield (unite := bornes(debut, grain))
        debut = unite[1] + UN_JOUR


def etiquette(jour: date, grain: str) -> str:
    """What `sql_du_grain` gives for that day."""
    if grain in ("trimestre", "semestre"):
        return f"{jour.year}-{grain[0].upper()}{(jour.month - 1) // MOIS_PAR_GRAIN[grain] + 1}"
    return bornes(jour, grain)[0].isoformat()[: {"annee": 4, "mois": 7}.get(grain, 10)]


def lire_l_etiquette(valeur: object) -> date:
    """The first day of a year, a quarter, a month or a day, as `sql_du_grain` writes it."""
    annee, mois, jour = [*str(valeur)[:10].split("-"), "1", "1"][:3]
    return date(int(annee), 3 * int(mois[1]) - 2 if mois[0] == "T" else int(mois), int(jour))


def nommer(valeur: object, grain: str) -> str:
    """A value of a time axis, in words."""
    texte = str(valeur)
    if grain == JOUR_SEMAINE:
        return formater_date(date.fromisocalendar(2024, 1, int(texte)), "EEEE")
    if grain == HEURE:
        return f"{texte} h"
    if grain in ("trimestre", "semestre"):
        modele = _("T{rang} {annee}") if grain == "trimestre" else _("S{rang} {annee}")
        return modele.format(rang=texte[-1], annee=texte[:4])
    if grain == "mois":
        return formater_date(date.fromisoformat(f"{texte}-01"), "MMMM y")
    return texte if grain in ("annee", EXERCICE) else _jour(date.fromisoformat(texte[:10]))


def situer(valeur: object, grain: str) -> str:
    """`en mars 2026`, `au T1 2026`, `le 3 mars 2026`."""
    modeles = {
        "jour": _("le {jour}"),
        JOUR_SEMAINE: _("le {jour}"),
        "semaine": _("la semaine du {jour}"),
        HEURE: _("à {jour}"),
        "trimestre": _("au {jour}"),
        "semestre": _("au {jour}"),
    }
    return modeles.get(grain, _("en {jour}")).format(jour=nommer(valeur, grain))


def situer_periode(periode: Periode) -> str:
    if periode.debut and (grain := grain_de(periode)) not in (None, "semaine"):
        return situer(etiquette(periode.debut, str(grain)), str(grain))
    return dates_exactes(periode)


def nommer_periode(periode: Periode) -> str:
    if periode.debut and (grain := grain_de(periode)) not in (None, "semaine"):
        return nommer(etiquette(periode.debut, str(grain)), str(grain))
    return dates_exactes(periode)


def abreger(periode: Periode) -> str:
    """For a header: `novembre 2026`, `janv.–nov. 2026`, `1–18 déc. 2026`."""
    debut, fin = periode.debut, periode.fin
    if not (debut and fin) or grain_de(periode) not in (None, "semaine"):
        return nommer_periode(periode)
    entiers = debut.day == (fin + UN_JOUR).day == 1
    return format_interval(debut, fin, "yMMM" if entiers else "yMMMd", locale=locale_courante())


def dates_exactes(periode: Periode) -> str:
    debut, fin = (jour and _jour(jour) for jour in (periode.debut, periode.fin))
    if debut == fin:
        return _("le {jour}").format(jour=debut)
    if debut and fin:
        return _("du {debut} au {fin}").format(debut=debut, fin=fin)
    return (_("depuis le {jour}") if debut else _("jusqu'au {jour}")).format(jour=debut or fin)


def _jour(jour: date) -> str:
    premier = jour.day == 1 and langue_courante() == "fr"
    return formater_date(jour, "d'er' MMMM y" if premier else "d MMMM y")


def sql_du_grain(colonne: str, grain: str, dialecte: Dialecte) -> str:
    """Labels that sort in time order: `2026`, `2026-T1`, `2026-03`, or a date."""
    if grain == HEURE:
        sqlite, autres = f"strftime('%H', {colonne})", f"EXTRACT(HOUR FROM {colonne})"
        return f"CAST({sqlite if dialecte == 'sqlite' else autres} AS INTEGER)"
    if grain == JOUR_SEMAINE:
        if dialecte == "sqlite":
            return f"(CAST(strftime('%w', {colonne}) AS INTEGER) + 6) % 7 + 1"
        champ = "DOW" if dialecte == "trino" else "ISODOW"
        return f"CAST(EXTRACT({champ} FROM {colonne}) AS INTEGER)"
    if grain in JOURS_PAR_GRAIN:
        if dialecte == "sqlite":
            return f"date({colonne}" + (")" if grain == "jour" else ", '-6 days', 'weekday 1')")
        jour = colonne if grain == "jour" else f"date_trunc('week', {colonne})"
        return f"CAST({jour} AS DATE)"
    if grain in ("annee", "mois"):
        return _formater(colonne, "%Y" if grain == "annee" else "%Y-%m", dialecte)
    pas, mois = MOIS_PAR_GRAIN[grain], _formater(colonne, "%m", dialecte)
    cas = "".join(
        f"\n  WHEN {mois} <= '{fin:02}' THEN '-{grain[0].upper()}{fin // pas}'"
        for fin in range(pas, 13, pas)
    )
    return f"{_formater(colonne, '%Y', dialecte)} || CASE{cas}\nEND"


def sql_plus_tard(colonne: str, nombre: int, grain: str, dialecte: Dialecte) -> str:
    mois = MOIS_PAR_GRAIN.get(grain)
    nombre, unite = (nombre * mois, "month") if mois else (nombre * JOURS_PAR_GRAIN[grain], "day")
    if dialecte != "sqlite":
        return f"({colonne} + INTERVAL '{nombre}' {unite.upper()})"
    plus_tard = f"date({colonne}, '+{nombre} {unite}')"
    if not mois:
        return plus_tard
    # SQLite lets 31 January run over into March.
    fin_de_mois = f"date({colonne}, 'start of month', '+{nombre + 1} month', '-1 day')"
    return f"min({plus_tard}, {fin_de_mois})"


def sql_de_la_duree(debut: str, fin: str, unite: str, dialecte: Dialecte) -> str:
    secondes = SECONDES[unite]
    if dialecte == "sqlite":
        return f"(strftime('%s', {fin}) - strftime('%s', {debut})) / {secondes}.0"
    debut, fin = (f"CAST({jour} AS TIMESTAMP)" for jour in (debut, fin))
    if dialecte == "postgres":
        return f"EXTRACT(EPOCH FROM {fin} - {debut}) / {secondes}.0"
    return f"date_diff('second', {debut}, {fin}) / {secondes}e0"


def sql_du_jour(jour: date, dialecte: Dialecte) -> str:
    return f"'{jour}'" if dialecte == "sqlite" else f"DATE '{jour}'"


def sql_de_l_etiquette(jour: date, grain: str, dialecte: Dialecte) -> str:
    """What `sql_du_grain` gives for that day, as a literal of the same type."""
    if grain in JOURS_PAR_GRAIN:
        return sql_du_jour(bornes(jour, grain)[0], dialecte)
    return f"'{etiquette(jour, grain)}'"


def _formater(colonne: str, motif: str, dialecte: Dialecte) -> str:
    if dialecte == "postgres":
        return f"to_char({colonne}, '{motif.replace('%Y', 'YYYY').replace('%m', 'MM')}')"
    return {
        "sqlite": f"strftime('{motif}', {colonne})",
        "duckdb": f"strftime({colonne}, '{motif}')",
        "trino": f"date_format(CAST({colonne} AS TIMESTAMP), '{motif}')",
    }[dialecte]

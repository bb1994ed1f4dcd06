"""Numbers and dates as the reader's language writes them."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from babel import dates, lists, numbers

from data.langue import _, langue_courante

_PREFIXES_ANGLAIS = ("€", "$", "£")


def locale_courante() -> str:
    return {"fr": "fr_FR", "en": "en_GB"}[langue_courante()]


def formater_nombre(valeur: float | Decimal | None, unite: str = "") -> str:
    """Two decimals at most, more for a small number that would otherwise read as zero."""
    if valeur is None or not math.isfinite(valeur):
        return _("non calculable")
    taille = math.fabs(valeur)
    decimales = 2 if taille >= 0.1 or not taille else 2 - math.floor(math.log10(taille))
    centimes = unite in _PREFIXES_ANGLAIS and round(valeur, 2) != round(valeur)
    motif = "#,##0." + ("00" if centimes else "##").ljust(decimales, "#")
    if taille and not 1e-12 < taille < 1e21:
        motif = "0.####E0"
    nombre = numbers.format_decimal(valeur, motif, locale=locale_courante())
    if langue_courante() == "en" and unite in _PREFIXES_ANGLAIS:
        return f"-{unite}{nombre[1:]}" if nombre.startswith("-") else unite + nombre
    if langue_courante() == "en" and unite == "%":
        return nombre + unite
    return f"{nombre}\N{NO-BREAK SPACE}{unite}" if unite else nombre


def formater_date(jour: date, motif: str = "long") -> str:
    """`motif` is a Babel width (`short`, `long`) or pattern (`MMMM y`)."""
    return dates.format_date(jour, motif, locale=locale_courante())


def formater_instant(instant: datetime) -> str:
    return dates.format_datetime(instant, "d MMM y, HH:mm:ss", locale=locale_courante())


def formater_liste(elements: Sequence[str]) -> str:
    """`a, b et c`."""
    return lists.format_list(list(elements), locale=locale_courante())

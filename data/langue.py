"""The reader's language. Messages are written in French and translated through gettext."""

import gettext
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

Langue = Literal["fr", "en"]
LANGUES: tuple[Langue, ...] = ("fr", "en")
TRADUCTIONS = Path(__file__).parent / "traductions"

_langue: ContextVar[Langue | None] = ContextVar("langue", default=None)


def langue_de(locale: str | None) -> Langue:
    """Maps a browser or system locale (`fr-CA`, `en_US.UTF-8`) to a language that we speak."""
    nom = (locale or "").lower().partition(".")[0]
    return "fr" if nom in ("", "c", "posix") or nom.startswith("fr") else "en"


def langue_courante() -> Langue:
    return _langue.get() or langue_de(os.environ.get("VIGIE_LANGUE") or os.environ.get("LANG"))


def definir_langue(langue: Langue) -> None:
    """Sets the language for the rest of this thread or task."""
    _langue.set(langue)


@contextmanager
def en_langue(langue: Langue) -> Iterator[None]:
    jeton = _langue.set(langue)
    try:
        yield
    finally:
        _langue.reset(jeton)


@cache
def _traductions(langue: Langue) -> gettext.NullTranslations:
    # Compiled in memory, so that neither a checkout nor a wheel needs a build step.
    from babel.messages import mofile, pofile

    traductions = gettext.NullTranslations()
    for fichier in sorted((TRADUCTIONS / langue).glob("*.po")):
        compile_ = io.BytesIO()
        mofile.write_mo(compile_, pofile.read_po(io.BytesIO(fichier.read_bytes()), locale=langue))
        traductions.add_fallback(gettext.GNUTranslations(io.BytesIO(compile_.getvalue())))
    return traductions


def _(message: str) -> str:
    langue = langue_courante()
    return message if langue == "fr" else _traductions(langue).gettext(message)


def ngettext(singulier: str, pluriel: str, nombre: int) -> str:
    langue = langue_courante()
    if langue == "fr":
        return singulier if nombre <= 1 else pluriel
    return _traductions(langue).ngettext(singulier, pluriel, nombre)


def N_(message: str) -> str:
    """Marks a module-level message for extraction; pass it to `_` when it is shown."""
    return message

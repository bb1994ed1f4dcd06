"""What every command shares: standard output holds only the result, and exit statuses agree."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from data.erreurs import ErreurVigie, Refus
from data.langue import _

ERREUR, REFUS = 1, 3
# Control characters could move the cursor, retitle the terminal or write to the clipboard.
_CONTROLES = dict.fromkeys((*range(32), *range(127, 160)), "�")
del _CONTROLES[ord("\n")], _CONTROLES[ord("\t")]

option_json = click.option("--json", "en_json", is_flag=True, help=_("Écrit le résultat en JSON."))


def ecrire(texte: str, *, err: bool = False) -> None:
    click.echo(texte.translate(_CONTROLES), err=err)


def ecrire_json(valeur: object) -> None:
    # Bytes, so that the output is UTF-8 whatever the console's encoding.
    click.echo(json.dumps(valeur, ensure_ascii=False).encode(errors="replace"))


@contextmanager
def erreurs_expliquees(en_json: bool = False) -> Iterator[None]:
    try:
        yield
    except ErreurVigie as cause:
        if en_json:
            ecrire_json(cause.en_donnees())
        else:
            ecrire(str(cause), err=True)
        sys.exit(REFUS if isinstance(cause, Refus) else ERREUR)

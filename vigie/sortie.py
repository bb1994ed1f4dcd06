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
option_role = click.option(
    "--role", default="administrateur", help=_("Lit les données avec les droits de ce rôle.")
)


# For a command whose argument may start with a dash: a SQL comment, a negative figure.
AVEC_TEXTE_LIBRE = {"ignore_unknown_options": True}


def texte_libre(_contexte: click.Context, _argument: object, texte: str) -> str:
    """A lone word that starts with a dash is still a misspelt option."""
    if texte.startswith("-") and len(texte.split()) == 1:
        raise click.NoSuchOption(texte)
    return texte


def ecrire(texte: str, *, err: bool = False) -> None:
    texte = texte.translate(_CONTROLES)
    click.echo(texte if err else _en_utf8(texte), err=err)


def ecrire_json(valeur: object) -> None:
    click.echo(_en_utf8(json.dumps(valeur, ensure_ascii=False)))


def _en_utf8(texte: str) -> bytes:
    """Windows gives a redirected output an encoding that lacks the space of `1 234`."""
    return texte.encode(errors="replace")


@contextmanager
def erreurs_expliquees(en_json: bool = False) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Click ends quietly when the reader has left, as `head` does.
    except (ErreurVigie, OSError) as cause:
        erreur = cause if isinstance(cause, ErreurVigie) else _du_systeme(cause)
        if en_json:
            ecrire_json(erreur.en_donnees())
        else:
            ecrire(str(erreur), err=True)
        sys.exit(REFUS if isinstance(erreur, Refus) else ERREUR)


def _du_systeme(cause: OSError) -> ErreurVigie:
    return ErreurVigie(
        "systeme",
        _("Le système a refusé une lecture ou une écriture : {cause}.").format(cause=cause),
        _("Vérifiez les droits d'accès et la place disponible."),
    )

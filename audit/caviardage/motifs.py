"""Secrets and personal identifiers that can be recognised by their shape.

Markers are stored, so they are the same in every language. Every repetition is bounded or
anchored, which keeps the time linear on hostile text.
"""

import os
import re
from collections.abc import Callable
from functools import lru_cache

SECRET, COURRIEL, TELEPHONE, IBAN, CARTE = "[secret]", "[email]", "[tel]", "[iban]", "[carte]"

NOM_DE_SECRET = re.compile(
    r"(?i)(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|pwd|jeton|cle_audit)$"
)
_ESPACE = r"[ \xa0\u202f]"
_SEPARATEUR = r"[ \xa0\u202f.-]"
_DEBUT = r"(?<![\w+])(?<!\d[.,])(?<![^\W\d]-)"
_FIN = r"(?!\w|[.,-]\d)"
_SANS_UNITE = rf"(?!{_ESPACE}?(?:[€$£%]|(?i:euros?|eur)\b))"

_CLES = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\n){0,4}[\w+/=]{16,}+)*"
    r"(?:(?:\s|\\n){0,4}[\w+/=]{0,15}(?:\s|\\n){0,4}-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
    r"|(?<![\w-])(?:AIza[\w-]{20,}|(?:AQ|ya29)\.[\w.-]{30,}|[sr]k[-_](?=[\w-]{0,80}\d)[\w-]{16,}"
    r"|(?:gh[pousr]|github_pat|hf|gsk)_\w{20,}|(?:xox[a-z]|glpat)-[\w-]{10,}"
    r"|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
)
_MOT_DE_PASSE_URL = re.compile(r"(://[^\s:/]{0,256}:)(?!\d{1,5}/)[^\s]{1,256}(?=@)")
_SECRET_NOMME = re.compile(
    r"""(?ix)
    ( (?:api[_\ -]?key|access[_-]key|(?<=[?&])key|token|secret|password|passwd|pwd|mot\ de\ passe
        |(?<![a-z])mdp)["']?\ {0,3}[=:]\ {0,3}
      | password\ (?=')
      | bearer\ (?=[\w.~+/=-]{16}) )
    # Neither a join, a parameter nor a subquery, and nothing that could span a piece of SQL.
    (?! \w{1,64}\.\w{0,64}(?:key|token|secret|password)\b | [:(] )
    ( '[^'\n,(/]{1,64}' | "[^"\n,(/]{1,64}" | '\S{1,256}?' | "\S{1,256}?" | [^\s'"&;,)]+ )"""
)
_COURRIEL = re.compile(r"(?<![\w.+-])\w[\w.+-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_IBAN = re.compile(rf"(?i)\b(?a:[a-z]{{2}}\d\d)(?:{_SEPARATEUR}?(?a:[a-z\d])){{11,30}}")
_CARTE = re.compile(
    rf"{_DEBUT}(?=[3-6]|2[2-7])"
    rf"(?:\d{{4}}({_SEPARATEUR}?)\d{{4}}\1\d{{4}}\1\d{{4}}(?:\d{{3}})?"
    rf"|3\d{{3}}({_SEPARATEUR}?)\d{{6}}\2\d{{4,5}}){_FIN}{_SANS_UNITE}"
)
_TELEPHONE = re.compile(
    rf"""(?x){_DEBUT}(?:
        # International. A signed amount in groups of three, up to billions, is not one.
        (?!\+\d{{1,3}}(?:{_ESPACE}\d{{3}}){{2}}(?!{_SEPARATEUR}?\d))
        (?!\+\d(?:{_ESPACE}\d{{3}}){{3}}(?!\d))
        (?:(?<!\))\+|00)[1-9](?:{_SEPARATEUR}?(?:\(\d{{1,4}}\){_SEPARATEUR}?)?\d){{7,13}}
        # National, with its leading zero, unless it is a date.
      | (?<!\d[:/-])(?!\d\d{_SEPARATEUR}(?:\d\d{_SEPARATEUR})?(?:19|20)\d\d\b)
        0[1-9](?:{_SEPARATEUR}?\d){{8,9}}?
        # North American.
      | (?:\([2-9]\d\d\){_ESPACE}?|[2-9]\d\d[.-])[2-9]\d\d[.-]\d{{4}}
    ){_FIN}{_SANS_UNITE}"""
)
_LONGUE_SERIE = re.compile(r"\d(?:[ \xa0\u202f.()-]{0,2}\d){6}")


def _iban(trouve: re.Match[str]) -> str:
    """The pattern may run on into the next words: the check digits tell where the IBAN ends."""
    texte, fins = trouve[0], []
    for rang, mot in enumerate(re.finditer(r"\w+", texte)):
        # Only the bank's code, in second place, can be all letters.
        if mot[0].isalpha() and (rang, mot.start()) != (1, 5):
            break
        fins.append(mot.end())
    fin = next((fin for fin in reversed(fins) if _est_un_iban(texte[:fin])), 0)
    reste = _IBAN.sub(_iban, texte[fin or fins[0] :])
    return (IBAN if fin else texte[: fins[0]]) + reste


def _est_un_iban(texte: str) -> bool:
    compact = re.sub(r"\W", "", texte)
    if len(compact) < 15 or sum(map(str.isdigit, compact)) < 10:
        return False
    nombre = int("".join(str(int(signe, 36)) for signe in compact[4:] + compact[:4]))
    # A French one is also known by its shape, so that a typing error does not expose it.
    return nombre % 97 == 1 or bool(re.fullmatch(r"FR\d{12}\w{11}\d\d", compact))


def _telephone(trouve: re.Match[str]) -> str:
    """`01 02 03 04 05 06` counts months."""
    autour = trouve.string[max(trouve.start() - 3, 0) : trouve.end() + 3]
    paires = [int(paire) for paire in re.findall(r"\b\d\d\b", autour)]
    suite = len(paires) > 5 and paires == list(range(paires[0], paires[0] + len(paires)))
    return trouve[0] if suite else TELEPHONE


def _carte(trouve: re.Match[str]) -> str:
    chiffres = [int(signe) for signe in reversed(trouve[0]) if signe.isdigit()]
    luhn = sum(chiffres[::2]) + sum(sum(divmod(2 * chiffre, 10)) for chiffre in chiffres[1::2])
    return trouve[0] if luhn % 10 else CARTE


def _secret_nomme(trouve: re.Match[str]) -> str:
    guillemet = trouve[2][0] if trouve[2][0] in "'\"" else ""
    return f"{trouve[1]}{guillemet}{SECRET}{guillemet}"


@lru_cache(maxsize=1)
def _noms_secrets(noms: tuple[str, ...]) -> list[str]:
    return [nom for nom in noms if NOM_DE_SECRET.search(nom)]


def secrets_du_serveur() -> list[str]:
    """The values of variables such as `GOOGLE_API_KEY`, whatever their shape."""
    valeurs = (os.environ.get(nom, "").strip() for nom in _noms_secrets(tuple(os.environ)))
    return [valeur for valeur in valeurs if len(valeur) >= 12]


def caviarder_texte(texte: str) -> str:
    passes: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
        (_CLES, SECRET),
        (_SECRET_NOMME, _secret_nomme),
    ]
    if "@" in texte:
        passes += [(_MOT_DE_PASSE_URL, rf"\1{SECRET}"), (_COURRIEL, COURRIEL)]
    if _LONGUE_SERIE.search(texte):
        passes += [(_IBAN, _iban), (_CARTE, _carte), (_TELEPHONE, _telephone)]
    for motif, remplacement in passes:
        texte = motif.sub(remplacement, texte)
    return texte

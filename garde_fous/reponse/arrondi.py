"""Which true values a written number may honestly stand for."""

from garde_fous.reponse.nombres import NombreEcrit, ValeurLue

# However round a number is written, it may not stray further than this from the truth.
_ECART_AVOUE = 0.10
_ECART_TACITE = 0.01
_ECART_D_UNE_EXPRESSION = 0.06
_PORTEE_D_UNE_BORNE = 0.25
_BRUIT_FLOTTANT = 1e-12


def intervalles(nombre: NombreEcrit) -> list[tuple[float, float]]:
    """Bounds on the absolute value, one pair per reading."""
    approche = nombre.unite == "part" or (nombre.unite == "fois" and nombre.en_lettres)
    bornes = [(_expression if approche else _chiffres)(nombre, lue) for lue in nombre.lectures]
    return [(bas * (1 - _BRUIT_FLOTTANT), haut * (1 + _BRUIT_FLOTTANT)) for bas, haut in bornes]


def _expression(nombre: NombreEcrit, lecture: ValeurLue) -> tuple[float, float]:
    """`un tiers`, `deux fois plus`."""
    valeur = lecture.valeur
    if nombre.nuance == "plus":
        return valeur, valeur * 1.5
    if nombre.nuance == "moins":
        return valeur / 1.5, valeur
    marge = valeur * (_ECART_AVOUE if nombre.nuance else _ECART_D_UNE_EXPRESSION)
    return valeur - marge, valeur + marge


def _chiffres(nombre: NombreEcrit, lecture: ValeurLue) -> tuple[float, float]:
    valeur, pas = lecture
    if not valeur:
        return 0, pas / 2 if pas < 1 or nombre.unite == "%" else 0
    # Trailing zeros may be a rounding: `pas_rond` is the weight of the last other digit.
    chiffres = str(round(valeur / pas))
    significatifs = len(chiffres.rstrip("0"))
    pas_rond = pas * 10 ** (len(chiffres) - significatifs) if 1 <= pas <= valeur else pas
    marge = min(pas / 2, valeur * _ECART_AVOUE) if pas > 1 else pas / 2
    if nombre.borne:
        stricte = significatifs < 4 and not nombre.nuance_imposee
        jeu = 0 if stricte or pas > valeur else marge
        portee = max(pas_rond, valeur * _PORTEE_D_UNE_BORNE if significatifs <= 2 else 0)
        if nombre.nuance == "plus":
            return valeur - jeu, valeur + portee
        return max(valeur - portee, valeur / 2), valeur + jeu
    if nombre.nuance == "environ":
        marge = max(marge, min(pas_rond / 2, valeur * _ECART_AVOUE))
        return valeur - marge, valeur + max(marge, pas if significatifs >= 4 else 0)
    if valeur >= 10_000 and pas_rond >= 100:
        marge = max(marge, min(pas_rond / 2, valeur * _ECART_TACITE))
    return valeur - marge, valeur + marge

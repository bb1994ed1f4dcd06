"""Gives each column a type, from all its values. A column that does not fit one stays text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from data.environnement import aujourdhui
from data.importation import dates, nombres
from data.importation.colonnes import (
    INSECABLES,
    ColonneBrute,
    calculer,
    en_parallele,
    enumerer,
    peut_contenir,
    vider,
)
from data.importation.conventions import Conventions
from data.importation.modeles import ColonneLue, ErreurImport, Remarque, TypeImporte
from data.importation.vocabulaire import (
    ABSENTS,
    BOOLEENS,
    Nature,
    marque_d_absence,
    mots_du_nom,
    nature,
    nom_de_code,
)
from data.langue import _

_NATURES: Mapping[TypeImporte, Nature] = {
    "texte": "texte",
    "entier": "nombre",
    "decimal": "nombre",
    "date": "date",
    "horodatage": "date",
    "booleen": "booleen",
}
# Spreadsheets count days from there; these bounds are 1927 and 2119.
_ORIGINE_TABLEUR, _SERIE_MIN, _SERIE_MAX = "1899-12-30", 10_000, 80_000
_CHIFFRES_IDENTIFIANT = 14
# Beside these, a bare number may be on another scale: `0,15` for `15 %`.
_ECHELLES = ("%", "‰", "k€", "K€", "M€")


@dataclass
class _Essai:
    """A conversion, null wherever a value did not read, and what it assumed."""

    type: TypeImporte
    valeurs: pa.ChunkedArray
    unite: str = ""
    remarques: list[Remarque] = field(default_factory=list)


def nature_dominante(colonne: ColonneBrute) -> Nature:
    """Which reading to try. A sample is enough for that: the whole column then decides."""
    natures = Counter(map(nature, colonne.echantillon))
    if list(natures) == ["absent"]:
        natures = Counter(map(nature, list(colonne.formes)[:100]))
    del natures["absent"]
    valeurs: list[Nature] = [sorte for sorte in natures if sorte != "texte"]
    meilleure: Nature = max(valeurs, key=natures.__getitem__, default="texte")
    return meilleure if 2 * natures[meilleure] >= natures.total() else "texte"


def typer_colonnes(
    colonnes: Sequence[ColonneBrute],
    imposes: Mapping[str, TypeImporte],
    conventions: Conventions,
    remarques: list[Remarque],
) -> list[ColonneLue]:
    natures = [
        _NATURES[imposes[colonne.nom]] if colonne.nom in imposes else nature_dominante(colonne)
        for colonne in colonnes
    ]
    for colonne, sorte in zip(colonnes, natures, strict=True):
        conventions.observer(colonne, sorte)
    types = [imposes.get(colonne.nom) for colonne in colonnes]
    essais = en_parallele(partial(_typer, conventions=conventions), colonnes, natures, types)
    remarques.extend(remarque for essai in essais for remarque in essai.remarques)
    return [
        ColonneLue(colonne.nom, essai.type, essai.valeurs, essai.unite)
        for colonne, essai in zip(colonnes, essais, strict=True)
    ]


def _typer(
    colonne: ColonneBrute, sorte: Nature, impose: TypeImporte | None, conventions: Conventions
) -> _Essai:
    if sorte == "texte":
        return _en_texte(colonne, tel_quel=bool(impose))
    lire = {"nombre": _en_nombres, "date": _en_dates, "booleen": _en_booleens}[sorte]
    essai = lire(colonne, impose, conventions)
    if essai.type == "texte" or essai.valeurs.null_count == colonne.valeurs.null_count:
        return essai
    perdues = pc.and_(essai.valeurs.is_null(), colonne.valeurs.is_valid())
    distinctes = pc.unique(colonne.valeurs.filter(perdues))[:1000].to_pylist()
    # Beside yes and no, `NC` is a third answer.
    marques = [
        t for t in distinctes if t in ABSENTS or (sorte != "booleen" and marque_d_absence(t))
    ]
    absentes = pc.is_in(colonne.valeurs, pa.array(marques, pa.string()))
    if marques:
        essai.remarques.append(_absences(colonne, absentes))
    if len(marques) == len(distinctes):
        return essai
    exemple = colonne.exemple(pc.and_not(perdues, absentes))
    if impose:
        message = _(
            "« {colonne} » : les valeurs qui ne sont pas du type demandé sont laissées vides "
            "({nombre}, dont « {valeur} » à la ligne {ligne})."
        )
        essai.remarques.append(Remarque(message.format(**exemple), "--type"))
        return essai
    message = _(
        "« {colonne} » reste du texte : des valeurs ne se lisent pas comme les autres "
        "({nombre}, dont « {valeur} » à la ligne {ligne})."
    )
    return _en_texte(colonne, Remarque(message.format(**exemple), "--type"))


def _absences(colonne: ColonneBrute, masque: pa.ChunkedArray) -> Remarque:
    marques = pc.unique(colonne.valeurs.filter(masque)).to_pylist()
    message = _(
        "« {colonne} » : lu comme une valeur manquante : {marques} "
        "({nombre} fois, dès la ligne {ligne})."
    )
    return Remarque(message.format(marques=enumerer(marques), **colonne.exemple(masque)), "--type")


def _en_texte(colonne: ColonneBrute, *raisons: Remarque, tel_quel: bool = False) -> _Essai:
    essai = _Essai("texte", colonne.valeurs, remarques=list(raisons))
    if tel_quel:
        return essai
    absentes = pc.is_in(colonne.valeurs, pa.array(ABSENTS))
    if pc.any(absentes).as_py():
        essai.valeurs = vider(colonne.valeurs, absentes)
        essai.remarques.append(_absences(colonne, absentes))
    if peut_contenir(essai.valeurs, *INSECABLES):
        # Nobody can type one in a question, so a filter on that value would find nothing.
        simples = pc.replace_substring_regex(essai.valeurs, f"[{INSECABLES}]", " ")
        if not simples.equals(essai.valeurs):
            essai.valeurs = simples
            message = _("« {colonne} » : les espaces insécables deviennent des espaces simples.")
            essai.remarques.append(Remarque(message.format(colonne=colonne.nom), "--type"))
    return essai


def _en_booleens(colonne: ColonneBrute, impose: TypeImporte | None, _c: Conventions) -> _Essai:
    sens = BOOLEENS | ({"1": True, "o": True, "y": True, "x": True} if impose else {})
    sens |= {"0": False, "n": False} if impose else {}
    ecrites = [
        texte
        for texte in pc.unique(colonne.valeurs).drop_null().to_pylist()
        if texte.lower() in sens
    ]
    # Alone, `NO` is Norway or the north-west.
    if not impose and ecrites == ["NO"]:
        return _en_texte(colonne)
    valeurs = pa.array([sens[texte.lower()] for texte in ecrites], pa.bool_())
    rangs = pc.index_in(colonne.valeurs, pa.array(ecrites, pa.string()))
    return _Essai("booleen", pc.take(valeurs, rangs))


def _en_nombres(
    colonne: ColonneBrute, impose: TypeImporte | None, conventions: Conventions
) -> _Essai:
    formes = nombres.formes_de_nombre(colonne)
    if not impose and (autre := _pas_des_quantites(colonne, formes)):
        return autre
    unites = {lue.unite for lue in formes.values()} - {""}
    # A number cell holds 0.12 where a text cell says 12 %.
    if (len(unites) > 1 and not impose) or ("%" in unites and colonne.fractionnaire):
        message = _("« {colonne} » reste du texte : ses valeurs n'ont pas toutes la même unité.")
        return _en_texte(colonne, Remarque(message.format(colonne=colonne.nom)))
    remarques: list[Remarque] = []
    decimales = conventions.marques_decimales(colonne, formes, remarques)
    valeurs = nombres.convertir_nombres(colonne, formes, decimales)
    unite = min(unites) if len(unites) == 1 else ""
    remarques += _signaler_les_unites(colonne, formes, sorted(unites))
    if impose == "entier":
        valeurs = _en_entiers(colonne, valeurs)
    elif impose == "decimal" and pa.types.is_integer(valeurs.type):
        valeurs = calculer("v::DECIMAL(38, 2)", valeurs)
    entier = pa.types.is_integer(valeurs.type)
    if not impose and _nom_de_date(colonne) and _numeros_de_serie(valeurs):
        message = _("« {colonne} » reste un nombre, mais ressemble à des dates de tableur.")
        remarques.append(Remarque(message.format(colonne=colonne.nom), "--type"))
    return _Essai("entier" if entier else "decimal", valeurs, unite, remarques)


def _signaler_les_unites(
    colonne: ColonneBrute, formes: Mapping[str, nombres.FormeNombre], unites: Sequence[str]
) -> Iterator[Remarque]:
    if len(unites) > 1:
        message = _(
            "« {colonne} » mêle plusieurs unités, dont les nombres sont gardés tels qu'écrits : "
            "{unites}."
        )
        yield Remarque(message.format(colonne=colonne.nom, unites=enumerer(unites)), "--type")
    elif unites:
        message = _(
            "« {colonne} » : le signe {unite} est retiré ; les nombres ne sont pas convertis."
        )
        yield Remarque(message.format(colonne=colonne.nom, unite=unites[0]))
        nues = [forme for forme, lue in formes.items() if not lue.unite]
        if nues and unites[0] in _ECHELLES:
            message = _(
                "« {colonne} » : « {valeur} » (ligne {ligne}) n'a pas le signe {unite} des autres "
                "valeurs, mais est lu dans cette unité."
            )
            exemple = colonne.exemple(colonne.de_forme(nues))
            yield Remarque(message.format(unite=unites[0], **exemple), "--type")


def _en_entiers(colonne: ColonneBrute, valeurs: pa.ChunkedArray) -> pa.ChunkedArray:
    inexactes = calculer("v IS DISTINCT FROM try_cast(v AS BIGINT)", valeurs)
    if pc.any(inexactes).as_py():
        message = _(
            "« {colonne} » : « {valeur} », à la ligne {ligne}, ne tient pas dans un entier."
        )
        raise ErreurImport(
            "type",
            message.format(**colonne.exemple(inexactes)),
            _("Choisissez le type décimal ou texte."),
            "--type",
        )
    return calculer("v::BIGINT", valeurs)


def _pas_des_quantites(
    colonne: ColonneBrute, formes: Mapping[str, nombres.FormeNombre]
) -> _Essai | None:
    """Digits that name something or spell a day."""
    longueurs = {lue.chiffres for lue in formes.values() if not lue.exposant}
    if any(lue.exposant for lue in formes.values()) and min(longueurs, default=99) >= 9:
        abimes = pc.match_substring_regex(colonne.valeurs, r"^\d([.,]\d{1,5})?E\+1[0-9]$")
        if pc.any(abimes).as_py() and not any("." in f and "E" not in f for f in formes):
            message = _(
                "« {colonne} » reste du texte : « {valeur} », à la ligne {ligne}, ressemble à un "
                "identifiant dont un tableur a perdu les derniers chiffres."
            )
            return _en_texte(colonne, Remarque(message.format(**colonne.exemple(abimes)), "--type"))
    if list(formes) == ["9" * 8] and _nom_de_date(colonne):
        jours = calculer("try_strptime(v, '%Y%m%d')::DATE", colonne.limitee_a(formes))
        if len(jours) - jours.null_count == colonne.formes["9" * 8]:
            message = _("« {colonne} » est lue comme des dates écrites AAAAMMJJ.")
            remarque = Remarque(message.format(colonne=colonne.nom), "--type")
            return _Essai("date", jours, remarques=[remarque])
    entiers = all(re.fullmatch(r"\+?[9 ]+", forme) for forme in formes)
    # Among amounts with a decimal comma or a unit, a leading zero is only padding.
    montants = any(lue.unite or "," in forme for forme, lue in formes.items())
    if (
        nom_de_code(colonne.nom)
        or (entiers and (min(longueurs) >= _CHIFFRES_IDENTIFIANT or max(longueurs) > 18))
        or (entiers and all(forme[0] == "+" and forme.count("9") > 9 for forme in formes))
        or (not montants and colonne.contient(r"^0\d([\d ]*|\.\d+)$"))
    ):
        return _en_texte(colonne)
    return None


def _nom_de_date(colonne: ColonneBrute) -> bool:
    return bool(re.search(r"date\b|\bdate|^(dt|jour|day)\b", mots_du_nom(colonne.nom)))


def _numeros_de_serie(valeurs: pa.ChunkedArray) -> bool:
    bas, haut = pc.min_max(valeurs).as_py().values()
    return bas is not None and bas >= _SERIE_MIN and haut <= _SERIE_MAX


def _en_dates(
    colonne: ColonneBrute, impose: TypeImporte | None, conventions: Conventions
) -> _Essai:
    formes = dates.formes_de_date(colonne)
    remarques: list[Remarque] = []
    instants = [_dates_ecrites(colonne, formes, conventions, remarques)] if formes else []
    if impose or not formes:
        serie = "try_cast(replace(v, ',', '.') AS DOUBLE)"
        expression = (
            f"CASE WHEN {serie} BETWEEN {_SERIE_MIN} AND {_SERIE_MAX} "
            f"THEN TIMESTAMP '{_ORIGINE_TABLEUR}' + to_seconds(round({serie} * 86400)) "
            r"WHEN regexp_full_match(v, '\d{8}|\d{4}-\d\d|\d\d/\d{4}') "
            "THEN try_strptime(v, ['%Y%m%d', '%d%m%Y', '%Y-%m', '%m/%Y']) END"
        )
        instants.append(calculer(expression, colonne.valeurs))
    valeurs = pc.coalesce(*instants)
    heures = any(lue.heure for lue in formes.values())
    if impose == "horodatage" or (heures and not impose):
        return _Essai("horodatage", valeurs, remarques=remarques)
    if heures:
        message = _("« {colonne} » : seul le jour est gardé, sans l'heure.")
        remarques.append(Remarque(message.format(colonne=colonne.nom), "--type"))
    return _Essai("date", valeurs.cast(pa.date32(), safe=False), remarques=remarques)


def _dates_ecrites(
    colonne: ColonneBrute,
    formes: Mapping[str, dates.FormeDate],
    conventions: Conventions,
    remarques: list[Remarque],
) -> pa.ChunkedArray:
    def signaler(message: str, **champs: object) -> None:
        remarques.append(Remarque(message.format(colonne=colonne.nom, **champs)))

    naissance = re.search(r"naiss|birth|\bnee? le\b|\bddn\b", mots_du_nom(colonne.nom))
    derniere = aujourdhui().year + (0 if naissance else 20)
    if any(lue.annee_courte for lue in formes.values()):
        message = _("« {colonne} » : une année à deux chiffres est lue entre {debut} et {fin}.")
        signaler(message, debut=derniere - 99, fin=derniere)
    fuseaux = dates.decalages(colonne) if any(lue.fuseau for lue in formes.values()) else set()
    # One place's winter and summer times: in UTC, its first hours would fall on the day before.
    locale = bool(fuseaux) and 0 not in fuseaux and max(fuseaux) - min(fuseaux) <= 60
    if locale:
        signaler(_("« {colonne} » : l'heure locale est gardée, sans son décalage horaire."))
    elif fuseaux:
        signaler(_("« {colonne} » : les heures sont en temps universel (UTC)."))
    ordre = conventions.ordre_des_dates(colonne, formes, remarques)
    return dates.convertir_dates(colonne, formes, ordre, derniere_annee=derniere, en_utc=not locale)

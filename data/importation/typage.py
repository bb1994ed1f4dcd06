"""Gives each column a type, from all its values. A column that does not fit one stays text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from data.annotations import Annotation
from data.environnement import aujourdhui
from data.importation import dates, nombres, temps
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
from data.importation.unites import FRACTION, detacher_l_unite
from data.importation.vocabulaire import (
    ABSENTS,
    BOOLEENS,
    Nature,
    marque_d_absence,
    mots_du_nom,
    nature,
    nom_de_cle,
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
_CHIFFRES_IDENTIFIANT = 14
# Beside these, a bare number may be on another scale: `0,15` for `15 %`.
_ECHELLES = ("%", "‰", "k€", "K€", "M€")

_Lecture = Nature | Literal["mois", "duree"]


@dataclass
class _Conversion:
    """A conversion, null wherever a value did not read, and what it assumed."""

    type: TypeImporte
    valeurs: pa.ChunkedArray
    annotation: Annotation = field(default_factory=Annotation)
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
    colonnes: list[ColonneBrute],
    imposes: Mapping[str, TypeImporte],
    conventions: Conventions,
    remarques: list[Remarque],
) -> list[ColonneLue]:
    """Empties `colonnes`, so that each one's text is freed once it is typed."""
    a_typer = dict(enumerate(en_parallele(lambda c: _preparer(c, imposes.get(c.nom)), colonnes)))
    colonnes.clear()
    for rang in a_typer:
        conventions.observer(*a_typer[rang][1:])

    def typer(rang: int) -> tuple[ColonneLue, list[Remarque]]:
        ecrite, nue, sorte = a_typer.pop(rang)
        essai = _typer(ecrite, nue, sorte, imposes.get(nue.nom), conventions)
        description = _annoter(nue.entete, essai.annotation)
        return ColonneLue(nue.nom, essai.type, essai.valeurs, description), essai.remarques

    lues = en_parallele(typer, list(a_typer))
    remarques.extend(remarque for _colonne, siennes in lues for remarque in siennes)
    return [colonne for colonne, _siennes in lues]


def _annoter(entete: Annotation, cellules: Annotation) -> str:
    return replace(cellules, texte=entete.texte, unite=cellules.unite or entete.unite).ecrire()


def _preparer(
    colonne: ColonneBrute, impose: TypeImporte | None
) -> tuple[ColonneBrute, ColonneBrute, _Lecture]:
    """The column, its cells without their unit, and the reading to try on those."""
    sorte = _NATURES[impose] if impose else nature_dominante(colonne)
    libre = not impose and sorte == "texte"
    if (
        (libre or impose == "date")
        and temps.sont_des_mois(colonne)
        and (libre or not dates.formes_de_date(colonne))
    ):
        return colonne, colonne, "mois"
    if (libre or impose == "decimal") and temps.formes_de_duree(colonne):
        return colonne, colonne, "duree"
    if (libre or (impose and sorte == "nombre")) and (
        nue := detacher_l_unite(colonne)
    ) is not colonne:
        return colonne, nue, "nombre"
    if not impose and sorte == "nombre" and _jours_numerotes(colonne):
        return colonne, colonne, "date"
    return colonne, colonne, sorte


def _jours_numerotes(colonne: ColonneBrute) -> bool:
    """Its numbers are all a spreadsheet's days, beside written dates or under a date's name."""
    series = temps.formes_de_serie(colonne)
    if not series or nombres.formes_de_nombre(colonne).keys() != set(series):
        return False
    if not (temps.nom_de_date(colonne.nom) or dates.formes_de_date(colonne)):
        return False
    cellules = colonne.limitee_a(series)
    return bool(temps.convertir_series(cellules).null_count == cellules.null_count)


def _typer(
    ecrite: ColonneBrute,
    colonne: ColonneBrute,
    sorte: _Lecture,
    impose: TypeImporte | None,
    conventions: Conventions,
) -> _Conversion:
    """`colonne` is `ecrite` without the unit that its cells end in."""
    if sorte == "texte":
        return _en_texte(colonne, tel_quel=bool(impose))
    lire = {
        "nombre": _en_nombres,
        "date": _en_dates,
        "booleen": _en_booleens,
        "mois": _en_mois,
        "duree": _en_durees,
    }[sorte]
    essai = lire(colonne, impose, conventions)
    if colonne is not ecrite:
        if essai.type == "texte":
            return _en_texte(ecrite)
        message = _("« {colonne} » : l'unité {unite} est retirée des cellules.")
        essai.remarques.append(
            Remarque(message.format(colonne=colonne.nom, unite=colonne.unite), "--type")
        )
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
    texte = _en_texte(ecrite, Remarque(message.format(**exemple), "--type"))
    if sorte in ("date", "mois"):
        texte.annotation = Annotation(presque="date")
    elif sorte == "nombre" and not nom_de_cle(colonne.nom):
        texte.annotation = replace(essai.annotation, presque="nombre")
    return texte


def _absences(colonne: ColonneBrute, masque: pa.ChunkedArray) -> Remarque:
    marques = pc.unique(colonne.valeurs.filter(masque)).to_pylist()
    message = _(
        "« {colonne} » : lu comme une valeur manquante : {marques} "
        "({nombre} fois, dès la ligne {ligne})."
    )
    return Remarque(message.format(marques=enumerer(marques), **colonne.exemple(masque)), "--type")


def _en_texte(colonne: ColonneBrute, *raisons: Remarque, tel_quel: bool = False) -> _Conversion:
    essai = _Conversion("texte", colonne.valeurs, remarques=list(raisons))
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


def _en_booleens(colonne: ColonneBrute, impose: TypeImporte | None, _c: Conventions) -> _Conversion:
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
    return _Conversion("booleen", pc.take(valeurs, rangs))


def _en_nombres(
    colonne: ColonneBrute, impose: TypeImporte | None, conventions: Conventions
) -> _Conversion:
    formes = nombres.formes_de_nombre(colonne)
    if not impose and (autre := _pas_des_quantites(colonne, formes)):
        return autre
    unites = {lue.unite for lue in formes.values()} - {""}
    # A number cell holds 0.12 where a text cell says 12 %.
    if (len(unites) > 1 and not impose) or ("%" in unites and colonne.fractionnaire):
        message = _("« {colonne} » reste du texte : ses valeurs n'ont pas toutes la même unité.")
        texte = _en_texte(colonne, Remarque(message.format(colonne=colonne.nom), "--type"))
        return replace(texte, annotation=Annotation(presque="nombre"))
    remarques: list[Remarque] = []
    decimales = conventions.marques_decimales(colonne, formes, remarques)
    valeurs = nombres.convertir_nombres(colonne, formes, decimales)
    unite = min(unites) if len(unites) == 1 else "" if unites else colonne.unite
    remarques += _signaler_les_unites(colonne, formes, sorted(unites))
    if impose == "entier":
        valeurs = _en_entiers(colonne, valeurs)
    elif impose == "decimal" and pa.types.is_integer(valeurs.type):
        valeurs = calculer("v::DECIMAL(38, 2)", valeurs)
    entier = pa.types.is_integer(valeurs.type)
    annotation = Annotation(unite=unite)
    if unite == FRACTION:
        annotation = Annotation(unite="%", fraction=True)
        message = _("« {colonne} » : les pourcentages sont des fractions (0,125 pour 12,5 %).")
        remarques.append(Remarque(message.format(colonne=colonne.nom)))
    return _Conversion("entier" if entier else "decimal", valeurs, annotation, remarques)


def _en_mois(colonne: ColonneBrute, _impose: TypeImporte | None, _c: Conventions) -> _Conversion:
    message = _("« {colonne} » : chaque mois est lu comme la date de son premier jour.")
    remarque = Remarque(message.format(colonne=colonne.nom), "--type")
    return _Conversion(
        "date", temps.convertir_mois(colonne.valeurs), Annotation(grain="mois"), [remarque]
    )


def _en_durees(colonne: ColonneBrute, _impose: TypeImporte | None, _c: Conventions) -> _Conversion:
    formes = temps.formes_de_duree(colonne)
    en_minutes = re.search(r"\b(min|minutes|mm ss)\b", mots_du_nom(colonne.nom)) and all(
        forme.count(":") == 1 for forme in formes
    )
    unite = "min" if en_minutes else "h"
    message = _("« {colonne} » est lue comme des durées : 1:30 vaut 1,5 {unite}.")
    remarque = Remarque(message.format(colonne=colonne.nom, unite=unite), "--type")
    return _Conversion(
        "decimal", temps.convertir_durees(colonne, formes), Annotation(unite=unite), [remarque]
    )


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
) -> _Conversion | None:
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
    if list(formes) == ["9" * 8] and temps.nom_de_date(colonne.nom):
        jours = calculer("try_strptime(v, '%Y%m%d')::DATE", colonne.limitee_a(formes))
        if len(jours) - jours.null_count == colonne.formes["9" * 8]:
            message = _("« {colonne} » est lue comme des dates écrites AAAAMMJJ.")
            remarque = Remarque(message.format(colonne=colonne.nom), "--type")
            return _Conversion("date", jours, remarques=[remarque])
    entiers = bool(formes) and all(re.fullmatch(r"\+?[9 ]+", forme) for forme in formes)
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


def _en_dates(
    colonne: ColonneBrute, impose: TypeImporte | None, conventions: Conventions
) -> _Conversion:
    formes = dates.formes_de_date(colonne)
    remarques: list[Remarque] = []
    instants = [_dates_ecrites(colonne, formes, conventions, remarques)] if formes else []
    heures = any(lue.heure for lue in formes.values())
    if series := temps.formes_de_serie(colonne):
        instants.append(temps.convertir_series(colonne.limitee_a(series)))
        heures = heures or colonne.contient(r"^\d{5}[.,]0*[1-9]")
        remarques += _signaler_les_series(colonne, instants[-1])
    if impose or not instants:
        expression = (
            r"CASE WHEN regexp_full_match(v, '\d{8}|\d{4}-\d\d|\d\d/\d{4}') "
            "THEN try_strptime(v, ['%Y%m%d', '%d%m%Y', '%Y-%m', '%m/%Y']) END"
        )
        instants.append(calculer(expression, colonne.valeurs))
    valeurs = pc.coalesce(*instants)
    if impose == "horodatage" or (heures and not impose):
        return _Conversion("horodatage", valeurs, remarques=remarques)
    if heures:
        message = _("« {colonne} » : seul le jour est gardé, sans l'heure.")
        remarques.append(Remarque(message.format(colonne=colonne.nom), "--type"))
    return _Conversion("date", valeurs.cast(pa.date32(), safe=False), remarques=remarques)


def _signaler_les_series(colonne: ColonneBrute, jours: pa.ChunkedArray) -> Iterator[Remarque]:
    if jours.null_count < len(jours):
        message = _(
            "« {colonne} » : des nombres sont lus comme des dates de tableur ({nombre}, dont "
            "« {valeur} » à la ligne {ligne}, soit le {jour})."
        )
        jour = jours.drop_null()[0].as_py().date()
        yield Remarque(message.format(jour=jour, **colonne.exemple(jours.is_valid())), "--type")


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

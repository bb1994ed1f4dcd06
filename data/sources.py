"""A configured source, as one role may read it."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from data.configuration import (
    Configuration,
    ReglagesSource,
    Restriction,
    ServiceCommandes,
    configuration,
)
from data.environnement import dans_le_dossier, variable
from data.erreurs import ErreurConfiguration, Refus
from data.langue import _
from data.politique import Politique, Renvoi
from data.texte import libelle
from data.validation import charger


@dataclass(frozen=True)
class Source:
    nom: str
    titre: str
    base: str = field(repr=False)  # A URL may hold a password.
    politique: Politique
    catalogue: Path | None
    faq: Path | None
    service_commandes: ServiceCommandes | None


def noms_des_sources(role: str | None = None) -> list[str]:
    """The sources that a role may read, the default one first."""
    return _lisibles(configuration(), role)


def _lisibles(reglages: Configuration, role: str | None) -> list[str]:
    noms = sorted(reglages.sources, key=lambda nom: nom != reglages.source_par_defaut)
    if role is None:
        return noms
    if role not in (roles := reglages.tous_les_roles):
        return []
    permises = roles[role].sources
    return [nom for nom in noms if permises is None or nom in permises]


def source(nom: str | None = None, role: str | None = None) -> Source:
    """Without a name, the default source; without a role, under the source's own policy."""
    tout = configuration()
    lisibles = _lisibles(tout, role)
    nom = nom or next(iter(lisibles), "")
    if nom not in lisibles:
        raise Refus(
            "source_inconnue",
            _("La source « {nom} » n'existe pas ou ne vous est pas ouverte.").format(nom=nom),
            _("Sources disponibles : {noms}.").format(noms=", ".join(lisibles) or _("aucune")),
        )
    reglages = tout.sources[nom]
    restrictions = tout.tous_les_roles[role].sources if role else None
    return Source(
        nom=nom,
        titre=reglages.titre or libelle(nom),
        base=base_de(nom, reglages),
        politique=politique_de(reglages, (restrictions or {}).get(nom, Restriction())),
        catalogue=dans_le_dossier(reglages.catalogue) if reglages.catalogue else None,
        faq=dans_le_dossier(reglages.faq) if reglages.faq else None,
        service_commandes=reglages.service_commandes,
    )


def base_de(nom: str, reglages: ReglagesSource) -> str:
    base = reglages.base or variable(reglages.base_env)
    if not base:
        raise ErreurConfiguration(
            _("La variable {variable} de la source « {nom} » est vide.").format(
                variable=reglages.base_env, nom=nom
            ),
            _("Donnez-lui l'adresse de la base, dans l'environnement ou dans .env."),
        )
    return base if "://" in base else str(dans_le_dossier(base))


def politique_de(reglages: ReglagesSource, restriction: Restriction) -> Politique:
    tables = reglages.tables if restriction.tables is None else restriction.tables
    # A role keeps its place for a table that the source hides for now.
    connues = {*reglages.tables, *reglages.fichiers, *(reglages.tables_examinees or ())}
    if en_trop := [table for table in tables if table not in connues]:
        raise ErreurConfiguration(
            _("Un rôle cite des tables que sa source n'autorise pas : {noms}.").format(
                noms=", ".join(en_trop)
            ),
            _("Dans vigie.toml, écrivez-les comme dans la liste tables de la source."),
        )
    filtres = dict(reglages.filtres_lignes)
    for table, filtre in restriction.filtres_lignes.items():
        # The line breaks end any comment, which would otherwise swallow the second filter.
        filtres[table] = f"({filtres[table]}\n) AND ({filtre}\n)" if table in filtres else filtre
    # A role's exemption lifts none of the source's own filters.
    a_garder = restriction.tables_entieres and reglages.filtres_lignes
    return Politique(
        tables=[table for table in tables if table in reglages.tables],
        colonnes_masquees=list(
            dict.fromkeys([*reglages.colonnes_masquees, *restriction.colonnes_masquees])
        ),
        filtres_lignes=filtres,
        delai_s=reglages.delai_s,
        memoire_mo=reglages.memoire_mo,
        tables_entieres=[*reglages.tables_entieres, *restriction.tables_entieres],
        fuseau=reglages.fuseau,
        absentes=reglages.absentes,
        jointures=_jointures(reglages) if filtres else (),
        socle=politique_de(reglages, Restriction()) if a_garder else None,
    )


class _Jointures(BaseModel):
    """Of a catalogue file, what the policy needs."""

    jointures: list[Renvoi] = []


def _jointures(reglages: ReglagesSource) -> list[Renvoi]:
    return (
        charger(_Jointures, dans_le_dossier(reglages.catalogue)).jointures
        if reglages.catalogue
        else []
    )

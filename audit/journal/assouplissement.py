"""What a change of `vigie.toml` opens that was closed."""

from collections import defaultdict
from collections.abc import Iterator

from data.configuration import Configuration, Restriction, Role

Ouverture = tuple[str, str]


def assouplissements(avant: Configuration, apres: Configuration) -> tuple[dict[str, str], ...]:
    """Each has a `nature`, its `objet`, and the `roles` that gain it."""
    gagnants: dict[Ouverture, list[str]] = defaultdict(list)
    for nom, role in apres.tous_les_roles.items():
        # A new role is compared with an analyst's, who reads under each source's own rules.
        ancien = avant.tous_les_roles.get(nom, Role(groupes=role.groupes))
        ouvertures = [
            *(("droit", droit) for droit in role.droits if droit not in ancien.droits),
            *(("groupe", groupe) for groupe in role.groupes if groupe not in ancien.groupes),
        ]
        for source in apres.sources if "analyser" in role.droits else ():
            ouvertures += _sur_la_source(source, avant, ancien, apres, role)
        for ouverture in ouvertures:
            gagnants[ouverture].append(nom)
    jours = apres.audit.retention_jours
    if jours and jours < (avant.audit.retention_jours or jours + 1):
        gagnants["conservation", str(jours)] = []
    return tuple(
        {"nature": nature, "objet": objet, "roles": ", ".join(roles)}
        for (nature, objet), roles in gagnants.items()
    )


def _regles(reglages: Configuration, source: str, role: Role) -> list[Restriction] | None:
    """The source's rules, then the role's; None when the source is closed to it."""
    if source not in reglages.sources or (role.sources is not None and source not in role.sources):
        return None
    communes = reglages.sources[source].model_dump(include=set(Restriction.model_fields))
    return [Restriction(**communes), (role.sources or {}).get(source, Restriction())]


def _tables(regles: list[Restriction]) -> set[str]:
    return set.intersection(*({*r.tables} for r in regles if r.tables is not None))


def _sur_la_source(
    source: str, avant: Configuration, ancien: Role, apres: Configuration, role: Role
) -> Iterator[Ouverture]:
    hier, regles = _regles(avant, source, ancien), _regles(apres, source, role)
    # A source or a table that has just been imported was never closed.
    if not regles or source not in avant.sources:
        return
    if not hier:
        yield "source", source
        return
    importees = apres.sources[source].fichiers.keys() - avant.sources[source].fichiers.keys()
    tables = _tables(regles)
    yield from (("table", f"{t} ({source})") for t in sorted(tables - _tables(hier) - importees))
    masques = {colonne for r in regles for colonne in r.colonnes_masquees}
    cachees = _tables(hier) - tables
    for colonne in sorted({colonne for r in hier for colonne in r.colonnes_masquees} - masques):
        if colonne.rpartition(".")[0] not in cachees:
            yield "masque", f"{colonne} ({source})"
    filtres = {filtre for r in regles for filtre in r.filtres_lignes.items()}
    leves = {table for r in hier for table, _sql in r.filtres_lignes.items() - filtres}
    exemptees = ({t for r in etat for t in r.tables_entieres} for etat in (regles, hier))
    leves |= set.difference(*exemptees)
    yield from (("filtre", f"{table} ({source})") for table in sorted(leves - cachees))

"""Finds the tables and columns that a policy or a query names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from data.erreurs import ErreurConfiguration
from data.langue import _
from data.politique import Politique
from data.texte import noms_proches
from garde_fous.catalogue import CatalogueDuMoteur, Objet, cle_de_nom


class NomsSql:
    """Looks among some of a catalogue's tables, by the engine's rules."""

    def __init__(self, catalogue: CatalogueDuMoteur, objets: Iterable[Objet]) -> None:
        self._catalogue = catalogue
        self._par_nom: dict[str, dict[str, Objet]] = defaultdict(dict)
        for objet in objets:
            self._par_nom[self._cle(objet.nom)][self._cle(objet.schema)] = objet

    def chercher(self, noms: Sequence[str], schema_prefere: str = "") -> Objet | None:
        *prefixes, nom = noms
        candidats = self._par_nom.get(nom, {})
        if prefixes and prefixes[-1] in candidats:
            bon_catalogue = prefixes[:-1] in ([], [self._cle(self._catalogue.nom)])
            return candidats[prefixes[-1]] if bon_catalogue else None
        if prefixes not in ([], [self._cle(self._catalogue.nom)]):
            return None
        for schema in map(self._cle, (schema_prefere, *self._catalogue.schemas)):
            if schema in candidats:
                return candidats[schema]
        return next(iter(candidats.values())) if len(candidats) == 1 else None

    def _cle(self, nom: str) -> str:
        return cle_de_nom(nom, self._catalogue.dialecte)


class NomsDePolitique:
    """A policy writes names as they are, without quotes; case matters only to break a tie."""

    def __init__(self, catalogue: CatalogueDuMoteur) -> None:
        self._catalogue = catalogue
        self._nom_court = catalogue.nom_court
        self._tables: dict[str, list[tuple[str, Objet]]] = defaultdict(list)
        for objet in catalogue.objets:
            complet = f"{objet.schema}.{objet.nom}"
            noms = [complet, f"{catalogue.nom}.{complet}"]
            for nom in noms + [objet.nom] * (objet.schema in catalogue.schemas):
                self._tables[nom.casefold()].append((nom, objet))

    def table(self, nom: str) -> Objet:
        if objet := self.chercher(nom):
            return objet
        raise ErreurConfiguration(
            _("La politique cite la table « {nom} », absente de la base ou ambiguë.").format(
                nom=nom
            ),
            self._conseil(nom, [self._nom_court(objet) for objet in self._catalogue.objets]),
        )

    def colonne(self, nom: str) -> list[tuple[Objet, str]]:
        """Names may hold dots, so every reading of `a.b.c` that exists is masked."""
        lectures = [
            (objet, nom[rang + 1 :])
            for rang, lettre in enumerate(nom)
            if lettre == "." and (objet := self.chercher(nom[:rang]))
        ]
        trouvees = []
        for objet, colonne in lectures:
            noms = [c.nom for c in objet.colonnes if c.nom.casefold() == colonne.casefold()]
            trouvees += [(objet, n) for n in ([colonne] if colonne in noms else noms)]
        if trouvees:
            return trouvees
        objets = [objet for objet, _colonne in lectures] or self._catalogue.objets
        raise ErreurConfiguration(
            _("La politique masque la colonne « {nom} », absente de la base.").format(nom=nom),
            self._conseil(
                nom, [f"{self._nom_court(o)}.{c.nom}" for o in objets for c in o.colonnes]
            ),
        )

    def sans_les_absentes(self, politique: Politique) -> Politique:
        """Drops the rules on what the policy says may be missing, and is."""
        absentes = {nom.casefold() for nom in politique.absentes}
        tables = tuple(f"{nom}." for nom in absentes if "." not in nom)

        def presents(noms: Iterable[str], chercher: Callable[[str], object]) -> list[str]:
            gardes = []
            for nom in noms:
                court = nom.casefold().removeprefix("main.")
                excusees = [ErreurConfiguration] * (court in absentes or court.startswith(tables))
                with suppress(*excusees):
                    chercher(nom)
                    gardes.append(nom)
            return gardes

        filtres = politique.filtres_lignes
        return replace(
            politique,
            tables=presents(politique.tables, self.table),
            colonnes_masquees=presents(politique.colonnes_masquees, self.colonne),
            filtres_lignes={nom: filtres[nom] for nom in presents(filtres, self.table)},
            tables_entieres=presents(politique.tables_entieres, self.table),
            socle=politique.socle and self.sans_les_absentes(politique.socle),
        )

    def colonnes_jointes(self, objet: Objet, noms: Sequence[str]) -> tuple[str, ...]:
        connues = {c.nom.casefold(): c.nom for c in objet.colonnes}
        connues |= {c.nom: c.nom for c in objet.colonnes}
        if absentes := [nom for nom in noms if not {nom, nom.casefold()} & connues.keys()]:
            raise ErreurConfiguration(
                _(
                    "Une jointure du catalogue cite la colonne « {nom} », absente de la base."
                ).format(nom=f"{self._nom_court(objet)}.{absentes[0]}"),
                _("Corrigez-la : les filtres de lignes suivent ces jointures."),
            )
        return tuple(connues.get(nom) or connues[nom.casefold()] for nom in noms)

    def chercher(self, nom: str) -> Objet | None:
        candidats = self._tables.get(nom.casefold(), [])
        objets = [o for n, o in candidats if n == nom] or [o for _n, o in candidats]
        if len({objet.nom for objet in objets}) != 1:
            return None
        schemas = self._catalogue.schemas
        return min(objets, key=lambda o: schemas.index(o.schema) if o.schema in schemas else 0)

    @staticmethod
    def _conseil(nom: str, noms: list[str]) -> str:
        """Analysts read this too: it may mend a spelling, but must not list the hidden tables."""
        proches = noms_proches(nom, noms, seuil=85, nombre=1)
        question = _("Vouliez-vous dire {noms} ?").format(noms=proches[0]) if proches else ""
        return f"{question} {_('Corrigez la politique de la source.')}".strip()

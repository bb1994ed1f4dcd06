"""Trino.

The session has no catalogue or schema, so a table that the guard did not rewrite is not found. The
cluster's own access control is the other half of the second barrier.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from requests import RequestException
from trino import auth, dbapi, exceptions

from data.erreurs import ErreurConfiguration
from data.langue import _
from data.politique import Politique
from data.structure import Colonne, citer, ecrire_litteral
from garde_fous.adresse import Adresse
from garde_fous.catalogue import CatalogueDuMoteur, Objet, colonne_de
from garde_fous.erreurs import annulee, delai_depasse, memoire_depassee
from garde_fous.moteurs.moteur import Curseur, ErreurDeRedaction, ErreurMoteur, Moteur
from garde_fous.resultat import Parametre

# Trino cannot tell whether a table has changed, so its catalogue is read again this often.
FRAICHEUR_S = 60
DELAI_CATALOGUE_S = 50
_FAUTES_DE_REDACTION = {
    *("SYNTAX_ERROR", "TYPE_MISMATCH", "EXPRESSION_NOT_AGGREGATE"),
    *("COLUMN_NOT_FOUND", "FUNCTION_NOT_FOUND"),
}


class MoteurTrino(Moteur):
    erreurs = (exceptions.Error, exceptions.HttpError, RequestException)

    def __init__(self, adresse: Adresse, politique: Politique) -> None:
        super().__init__(adresse, politique)
        self._options, self._catalogue, self._schema = _lire_l_adresse(adresse.base)
        self._con = self._ouvrir(politique.delai_s + 1)
        self._en_cours: Any = None
        self._perime_a = 0.0

    def _ouvrir(self, delai_s: float) -> Any:
        # The cluster's own time-out ends the query even if this process is killed.
        return dbapi.Connection(
            **self._options,
            source="vigie",
            timezone=self.fuseau,
            session_properties={"query_max_run_time": f"{delai_s:.1f}s"},
            legacy_prepared_statements=False,
        )

    def _actualiser(self) -> bool:
        return time.monotonic() > self._perime_a

    def _lire_catalogue(self, complet: bool) -> CatalogueDuMoteur:
        condition = "table_schema <> 'information_schema'"
        if not complet:
            noms = [*self.politique.tables, *self.politique.filtres_lignes]
            noms += self.politique.tables_entieres
            noms += [nom for j in self.politique.jointures for nom in (j.table, j.table_cible)]
            noms += [colonne.rpartition(".")[0] for colonne in self.politique.colonnes_masquees]
            schemas = {self._schema, *(p.lower() for nom in noms for p in nom.split(".")[:-1])}
            condition += f" AND table_schema IN ({', '.join(map(ecrire_litteral, schemas))})"
        curseur = self._ouvrir(DELAI_CATALOGUE_S).cursor()

        def lire(colonnes: str, table: str, ordre: str = "") -> Any:
            return curseur.execute(
                f"SELECT table_schema, table_name, {colonnes}"
                f" FROM {citer(self._catalogue)}.information_schema.{table}"
                f" WHERE {condition} ORDER BY 1, 2{ordre}"
            ).fetchall()

        colonnes = defaultdict(list)
        for schema, nom, *colonne in lire(
            "column_name, data_type", "columns", ", ordinal_position"
        ):
            colonnes[schema, nom].append(colonne_de(*colonne))
        vues = {(schema, nom): sql for schema, nom, sql in lire("view_definition", "views")}
        self._perime_a = time.monotonic() + FRAICHEUR_S
        return CatalogueDuMoteur(
            dialecte="trino",
            nom=self._catalogue,
            prefixe=self._catalogue,
            schemas=(self._schema,) if self._schema else (),
            objets=tuple(
                Objet(
                    schema=schema,
                    nom=nom,
                    colonnes=tuple(liste),
                    conversions=self._conversions(liste),
                    vue=(schema, nom) in vues,
                    definition=vues.get((schema, nom)) or "",
                )
                for (schema, nom), liste in colonnes.items()
            ),
        )

    def _conversions(self, colonnes: Sequence[Colonne]) -> tuple[tuple[str, str], ...]:
        """Trino takes an instant's day in the value's own zone, whatever the session's."""
        # Connectors give instants in UTC, and a conversion keeps partitions from being skipped.
        if not self.politique.fuseau and self.fuseau in ("UTC", "Etc/UTC"):
            return ()
        return tuple(
            (c.nom, f"at_timezone({citer(c.nom)}, {ecrire_litteral(self.fuseau)})")
            for c in colonnes
            if c.type == "horodatage" and c.type_sql.endswith("with time zone")
        )

    @contextmanager
    def _curseur(
        self, sql: str, valeurs: Sequence[Parametre], plafond: int | None
    ) -> Iterator[Curseur]:
        curseur = self._en_cours = self._con.cursor()
        try:
            curseur.execute(sql, list(valeurs))
            if not self.interrompu:
                yield curseur
            # The client ends a cancelled query's rows as if they were all there.
            if self.interrompu:
                raise annulee()
        finally:
            self._en_cours = None
            with suppress(*self.erreurs):
                curseur.close()

    def _interrompre(self) -> None:
        if curseur := self._en_cours:
            curseur.cancel()

    def _traduire(self, cause: Exception) -> Exception:
        if isinstance(cause, exceptions.TrinoDataError):
            return ErreurMoteur(str(cause))
        if not isinstance(cause, exceptions.TrinoQueryError):
            return self._indisponible(cause)
        if cause.error_name == "EXCEEDED_TIME_LIMIT":
            return delai_depasse(self.politique.delai_s)
        if "MEMORY" in (cause.error_name or ""):
            return memoire_depassee()
        if cause.error_type == "EXTERNAL" or (cause.error_name or "").startswith("SERVER_"):
            return self._indisponible(ErreurMoteur(cause.message))
        redaction = cause.error_name in _FAUTES_DE_REDACTION
        return (ErreurDeRedaction if redaction else ErreurMoteur)(cause.message)


def _lire_l_adresse(base: str) -> tuple[dict[str, Any], str, str]:
    """trino://user:password@host:port/catalog/schema, as the client's options and the two names."""
    mal_formee = ErreurConfiguration(
        _("L'adresse de la base est mal formée."),
        _("Écrivez-la sous la forme trino://utilisateur@serveur:port/catalogue/schema."),
    )
    try:
        url = urlsplit(base)
        port = url.port
    except ValueError:
        raise mal_formee from None
    catalogue, _barre, schema = unquote(url.path).lower().strip("/").partition("/")
    reglages = dict(parse_qsl(url.query))
    protocole = reglages.pop("http_scheme", "https" if url.password or port == 443 else "http")
    # A password never travels in clear.
    if not (url.hostname and catalogue) or reglages or (url.password and protocole != "https"):
        raise mal_formee
    utilisateur = unquote(url.username or "vigie")
    options = {
        "host": f"[{url.hostname}]" if ":" in url.hostname else url.hostname,
        "port": port,
        "user": utilisateur,
        "http_scheme": protocole,
    }
    mot_de_passe = url.password and auth.BasicAuthentication(utilisateur, unquote(url.password))
    return options | {"auth": mot_de_passe or None}, catalogue, schema


MOTEUR = MoteurTrino

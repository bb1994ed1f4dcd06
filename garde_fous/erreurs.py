"""What the guard and the engines raise."""

from collections.abc import Sequence

from data.erreurs import ErreurVigie, Refus


class RequeteRefusee(Refus):
    """The query breaks a rule, is invalid, or went past a limit."""

    def __init__(
        self,
        code: str,
        message: str,
        conseil: str = "",
        *,
        tables: Sequence[str] = (),
        colonnes_masquees: Sequence[str] = (),
    ) -> None:
        """`tables` and `colonnes_masquees` are what the query tried to read, for the auditor."""
        super().__init__(code, message, conseil)
        self.tables = tuple(tables)
        self.colonnes_masquees = tuple(colonnes_masquees)


class SourceIndisponible(ErreurVigie):
    """The database cannot be reached; the same query may work later."""

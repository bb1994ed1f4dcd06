"""A SELECT under construction, printed the way an analyst would write it."""

from dataclasses import dataclass, field
from textwrap import indent

from data.structure import citer


@dataclass
class Requete:
    """`colonnes` maps each alias to its expression; `etapes` are the CTEs that it reads."""

    origine: list[str]
    colonnes: dict[str, str] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)
    groupes: list[str] = field(default_factory=list)
    conditions_de_groupe: list[str] = field(default_factory=list)
    tris: list[str] = field(default_factory=list)
    limite: int | None = None
    etapes: dict[str, str] = field(default_factory=dict)

    def envelopper(self, nom: str) -> "Requete":
        """A query over this one, which becomes a CTE."""
        return Requete(
            origine=[citer(nom)],
            colonnes={alias: citer(alias) for alias in self.colonnes},
            etapes={**self.etapes, nom: self.corps()},
        )

    def corps(self) -> str:
        colonnes = [
            sql
            if citer(alias) == sql or (sql.endswith(f".{citer(alias)}") and " " not in sql)
            else f"{sql} AS {citer(alias)}"
            for alias, sql in self.colonnes.items()
        ]
        clauses = {
            "FROM": "\n".join(self.origine),
            "WHERE": "\n  AND ".join(self.conditions),
            "GROUP BY": ", ".join(self.groupes),
            "HAVING": "\n  AND ".join(self.conditions_de_groupe),
            "ORDER BY": ", ".join(self.tris),
            "LIMIT": str(self.limite or ""),
        }
        lignes = ["SELECT", indent(",\n".join(colonnes), "  ")]
        return "\n".join([*lignes, *(f"{mot} {sql}" for mot, sql in clauses.items() if sql)])

    def sql(self) -> str:
        etapes = [f"{citer(nom)} AS (\n{indent(sql, '  ')}\n)" for nom, sql in self.etapes.items()]
        return ("WITH " + ",\n".join(etapes) + "\n" if etapes else "") + self.corps()


class Parametres(dict[str, object]):
    """The values of a query. They never enter its text."""

    def lier(self, valeur: object) -> str:
        nom = f"p{len(self) + 1}"
        self[nom] = valeur
        return f":{nom}"

"""Version 1 of the order service's contract, as docs/tools.md describes it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

CHEMIN = "/v1/orders/{reference}"
PREFIXE = "CMD-"
CHIFFRES = 6

Reference = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=rf"^{PREFIXE}[0-9]{{{CHIFFRES}}}$")
]
Statut = Literal["pending", "shipped", "delivered", "cancelled", "returned"]


class EtatDeCommande(BaseModel):
    """All that Vigie keeps of a reply. The rest may name the customer, so it is dropped here."""

    model_config = ConfigDict(extra="ignore", frozen=True, strict=True)

    reference: Reference
    status: Statut
    expected_date: date | None = None


def reference_de(numero: int) -> str:
    return f"{PREFIXE}{numero:0{CHIFFRES}}"


def numero_de(reference: str) -> int:
    return int(reference.removeprefix(PREFIXE))

"""The model of a FAQ file."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from data.langue import Langue, _
from data.validation import Reglages

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Identifiant = Annotated[str, StringConstraints(pattern=r"^FAQ-[0-9]+$")]
# With no language model, it says how explicit a question must be to get the entry as its answer.
Nature = Literal["regle", "definition", "limite"]


class QuestionReponse(Reglages):
    question: Phrase
    reponse: Phrase
    variantes: tuple[Phrase, ...] = ()
    mots_cles: tuple[Phrase, ...] = ()

    @property
    def formulations(self) -> tuple[str, ...]:
        return (self.question, *self.variantes)


class EntreeDeFaq(Reglages):
    nature: Nature = "regle"
    fr: QuestionReponse | None = None
    en: QuestionReponse | None = None

    @model_validator(mode="after")
    def _une_langue_au_moins(self) -> Self:
        if not self.textes:
            raise ValueError(_("donnez fr.question et fr.reponse, ou leur version en"))
        return self

    @property
    def textes(self) -> dict[Langue, QuestionReponse]:
        ecrits: dict[Langue, QuestionReponse | None] = {"fr": self.fr, "en": self.en}
        return {langue: texte for langue, texte in ecrits.items() if texte}

    @property
    def formulations(self) -> list[str]:
        return [phrase for texte in self.textes.values() for phrase in texte.formulations]

    def texte(self, langue: Langue) -> QuestionReponse:
        """In the other language when it has not been translated."""
        return self.textes.get(langue) or next(iter(self.textes.values()))


class Faq(Reglages):
    format: Literal[1] = 1
    seuil: Annotated[float, Field(ge=0, le=1)] | None = None
    synonymes: dict[Langue, list[list[Phrase]]] = {}
    entrees: dict[Identifiant, EntreeDeFaq] = {}

"""A question as a row of recognised spans, each of which some rule must account for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from data.langue import Langue, _

COORDINATIONS = ("et", "ou", "virgule")
PREPOSITIONS = ("de", "a", "en", "parmi", "avec", "qui", "pivot", "represente")


@dataclass(frozen=True)
class Candidat:
    """Something of the catalogue that a span may name. A `vague` one yields to any other."""

    sens: str
    nom: str
    table: str = ""
    valeurs: tuple[str, ...] = ()
    vague: bool = False


@dataclass(eq=False)
class Segment:
    """`sens` is a section of the vocabulary, or a kind of `Candidat`; empty past either end."""

    sens: str = ""
    valeur: Any = ""
    texte: str = ""
    debut: int = 0
    fin: int = 0
    # The small words just before it.
    liens: tuple[str, ...] = ()
    candidats: list[Candidat] = field(default_factory=list)
    pris: bool = False
    # What a noun does in the question, once that is known.
    role: str = ""
    voisins: list["Segment"] = field(default_factory=list, repr=False)

    @property
    def precedent(self) -> "Segment":
        return self.voisins[0] if self.voisins else self

    @property
    def suivant(self) -> "Segment":
        return self.voisins[1] if self.voisins else self

    @property
    def choisi(self) -> Candidat:
        return self.candidats[0]

    def est(self, *sens: str) -> bool:
        return self.sens in sens

    def libre(self, *sens: str) -> bool:
        return self.sens in sens and not self.pris

    def lie(self, *liens: str) -> bool:
        return any(lien in self.liens for lien in liens)

    @property
    def accole(self) -> bool:
        """Nothing that matters parts it from the span before, as in `commandes web`."""
        return not self.lie(*PREPOSITIONS, *COORDINATIONS)

    @property
    def pluriel(self) -> bool:
        mots = self.texte.lower().replace("-", " ").split()
        if mots[0] in ("mois", "pays", "prix", "status") or mots[-1] == "status":
            avant = self.precedent
            if self.lie("article"):
                return self.lie("pluriel")
            return self.lie("pluriel") or avant.lie("pluriel") or _au_pluriel(avant.texte)
        return any(mot.endswith(("s", "x")) for mot in (mots[0], mots[-1]))

    def prendre(self, role: str = "") -> "Segment":
        self.pris, self.role = True, role or self.role
        return self

    def choisir(self, candidat: Candidat) -> None:
        self.candidats.sort(key=lambda autre: autre != candidat)
        self.sens, self.valeur = candidat.sens, candidat.nom

    def noms(self, sens: str) -> list[str]:
        return [candidat.nom for candidat in self.candidats if candidat.sens == sens]

    def jusqu_a(self, autre: "Segment") -> list["Segment"]:
        """The spans after this one, up to and including `autre`."""
        return [s for s in self.suivants() if s is autre or s.debut < autre.debut]

    def finit_par(self, *mots: str) -> bool:
        return self.texte.lower().endswith(mots)

    def suivants(self) -> Iterator["Segment"]:
        segment = self
        while (segment := segment.suivant).sens:
            yield segment

    def precedents(self) -> Iterator["Segment"]:
        segment = self
        while (segment := segment.precedent).sens:
            yield segment


def _au_pluriel(texte: str) -> bool:
    return texte.endswith("s") and not texte.endswith(("gros", "bas", "mauvais", "plus"))


class Phrase:
    def __init__(
        self, texte: str, langue: Langue, segments: list[Segment], liens: Sequence[str]
    ) -> None:
        """`liens` are all the small words of the question."""
        self.texte, self.langue, self.segments, self.liens = texte, langue, segments, liens
        self.remarques: list[str] = []
        self._relier()

    def _relier(self) -> None:
        bordes = [Segment(), *self.segments, Segment()]
        for rang, segment in enumerate(self.segments):
            segment.voisins = [bordes[rang], bordes[rang + 2]]

    def tous(self, *sens: str) -> list[Segment]:
        return [segment for segment in self.segments if segment.est(*sens)]

    def libres(self, *sens: str) -> Iterator[Segment]:
        """Looked at one by one: a span taken on the way is passed over."""
        return (segment for segment in list(self.segments) if segment.libre(*sens))

    def prendre(self, *sens: str) -> list[Segment]:
        return [segment.prendre() for segment in self.libres(*sens)]

    def de_role(self, *roles: str) -> list[Segment]:
        return [segment for segment in self.segments if segment.role in roles]

    def fondre(self, premier: Segment, dernier: Segment, sens: str, valeur: Any) -> Segment:
        """Makes one span of several."""
        texte = self.texte[premier.debut : dernier.fin]
        fondu = Segment(sens, valeur, texte, premier.debut, dernier.fin, premier.liens)
        debut, fin = self.segments.index(premier), self.segments.index(dernier) + 1
        for segment in self.segments[debut:fin]:
            segment.prendre()
        self.segments[debut:fin] = [fondu]
        self._relier()
        return fondu

    def inserer(self, avant: Segment, segment: Segment) -> None:
        self.segments.insert(self.segments.index(avant) + 1, segment)
        self._relier()

    def effacer(self, segment: Segment) -> None:
        """Drops a span that says nothing here; its small words pass to the next."""
        segment.prendre().suivant.liens = (*segment.liens, *segment.suivant.liens)
        self.segments.remove(segment)
        self._relier()

    def remplacee(self, segment: Segment, texte: str) -> str:
        return self.texte[: segment.debut] + texte + self.texte[segment.fin :]

    def completee(self, complement: str) -> str:
        return f"{self.texte.rstrip(' ?!.')}, {complement}"


class Incompris(Exception):
    """These spans were recognised or not, but no rule accounts for them."""

    def __init__(self, *segments: Segment, message: str = "", code: str = "incompris") -> None:
        super().__init__(message)
        self.segments, self.message, self.code = segments, message, code


class Doute(Exception):
    """The question has several readings; each of `choix` is a question that has one."""

    def __init__(self, message: str, choix: Sequence[str]) -> None:
        super().__init__(message)
        self.message, self.choix = message, choix


def equivoque(phrase: Phrase, segment: Segment, remplacements: Sequence[str]) -> Doute:
    message = _("« {texte} » peut désigner plusieurs choses.").format(texte=segment.texte)
    return Doute(message, [phrase.remplacee(segment, texte) for texte in remplacements])


def detail_ou_total(phrase: Phrase, axe: str) -> Doute:
    choix = [_("par {axe}").format(axe=axe), _("au total")]
    return Doute(_("Voulez-vous le détail ou le total ?"), [*map(phrase.completee, choix)])


def incompatibles(premier: Segment, second: Segment) -> Incompris:
    message = _("Je ne sais pas combiner « {a} » et « {b} » ainsi.")
    return Incompris(premier, second, message=message.format(a=premier.texte, b=second.texte))


def imbriquee(*segments: Segment) -> Incompris:
    message = _("Je ne sais pas calculer une mesure sur un groupe défini par une autre condition.")
    return Incompris(*segments, message=message)

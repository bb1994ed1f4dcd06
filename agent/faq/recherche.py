"""The entries nearest to a question, among a source's FAQ and its catalogue's definitions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from agent.connaissance import Connaissance
from agent.faq.definitions import definir
from agent.faq.entrees import EntreeDeFaq, Faq, QuestionReponse
from agent.faq.lexical import IndexLexical
from agent.faq.semantique import IndexSemantique
from agent.faq.termes import decouper
from data.catalogue.modele import Terme
from data.catalogue.mots import developper
from data.configuration import configuration
from data.langue import LANGUES, _, en_langue, langue_courante
from data.validation import charger

RESULTATS_MAX = 3
_DU_CATALOGUE = "DEF-"
# On the same subject, an entry written as an answer says more than a catalogue's one line.
_POIDS_DU_CATALOGUE = 0.85
_SANS_FAQ = Faq()


@dataclass(frozen=True)
class Trouvaille:
    id: str
    score: float


class Documentation:
    """A FAQ and its indexes. With `modele`, the search is semantic too."""

    def __init__(self, faq: Faq, modele: str = "") -> None:
        self.faq, self._modele = faq, modele
        # An entry's very words always find it, or the first entry that has them.
        self.formulations = {
            tuple(decouper(phrase)): id_
            for id_, entree in reversed(faq.entrees.items())
            for phrase in entree.formulations
        }

    # Built at the first search, which most questions never make.
    @cached_property
    def lexical(self) -> IndexLexical:
        return IndexLexical(self.faq)

    @cached_property
    def _index(self) -> IndexLexical | IndexSemantique:
        return (
            IndexSemantique(self.faq, self._modele, self.lexical) if self._modele else self.lexical
        )

    @property
    def seuil(self) -> float:
        return self._index.seuil if self.faq.seuil is None else self.faq.seuil

    def classer(self, question: str) -> list[Trouvaille]:
        """The best entry, whatever its score, and the runners-up that come near it."""
        scores = {
            id_: score * _POIDS_DU_CATALOGUE if id_.startswith(_DU_CATALOGUE) else score
            for id_, score in self._index.scores(question).items()
        }
        if (id_ := self.formulations.get(tuple(decouper(question)))) is not None:
            scores[id_] = 1
        ids = sorted(scores, key=lambda id_: -scores[id_])[:RESULTATS_MAX]
        return [Trouvaille(id_, scores[id_]) for id_ in ids if scores[id_] >= scores[ids[0]] / 2]

    def chercher(self, question: str) -> list[Trouvaille]:
        """Nothing, when even the best entry is under the threshold."""
        trouvailles = self.classer(question)
        return trouvailles if trouvailles and trouvailles[0].score >= self.seuil else []


def rechercher(connaissance: Connaissance, question: str) -> dict[str, Any]:
    """The reply of `rechercher_faq`, in the current language."""
    documentation = documentation_de(connaissance)
    resultats = []
    for trouvaille in documentation.chercher(question):
        texte = documentation.faq.entrees[trouvaille.id].texte(langue_courante())
        resultats.append(
            {
                "id": trouvaille.id,
                "question": texte.question,
                "reponse": texte.reponse,
                "score": round(trouvaille.score, 2),
            }
        )
    return {"status": "ok", "resultats": resultats} if resultats else {"status": "hors_perimetre"}


@dataclass(frozen=True)
class _Sources:
    """Compared by identity: the loaders return the same objects until their files change."""

    identites: tuple[int, int]
    modele: str
    faq: Faq = field(compare=False)
    connaissance: Connaissance = field(compare=False)


def documentation_de(connaissance: Connaissance) -> Documentation:
    source, catalogue = connaissance.source, connaissance.catalogue
    faq = charger(Faq, source.faq) if source.faq else _SANS_FAQ
    modele = configuration().sources[source.nom].faq_modele
    return _indexer(_Sources((id(faq), id(catalogue)), modele, faq, connaissance))


@lru_cache(maxsize=32)
def _indexer(sources: _Sources) -> Documentation:
    entrees = sources.faq.entrees | dict(_definitions(sources.connaissance))
    faq = sources.faq.model_copy(update={"entrees": entrees})
    return Documentation(faq, sources.modele if entrees else "")


def _definitions(connaissance: Connaissance) -> Iterator[tuple[str, EntreeDeFaq]]:
    """The catalogue is already pruned to the role's policy, so these name nothing hidden."""
    catalogue = connaissance.catalogue
    termes: dict[str, Terme] = {**catalogue.axes, **catalogue.mesures}
    for nom, terme in termes.items():
        if terme.description:
            textes = {}
            for langue in LANGUES:
                with en_langue(langue):
                    libelle = terme.libelle or nom
                    synonymes = chain.from_iterable(map(developper, terme.synonymes.courants()))
                    textes[langue] = QuestionReponse(
                        question=_("Que signifie « {nom} » ?").format(nom=libelle),
                        variantes=(_("Comment calcule-t-on « {nom} » ?").format(nom=libelle),),
                        reponse=definir(connaissance, terme),
                        mots_cles=tuple(filter(str.strip, synonymes)),
                    )
            yield (
                _DU_CATALOGUE + nom,
                EntreeDeFaq(nature="definition", fr=textes["fr"], en=textes["en"]),
            )

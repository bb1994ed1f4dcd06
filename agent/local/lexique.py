"""The phrases that name a source's measures, axes and stored values."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from agent.connaissance import Connaissance
from agent.local.phrase import Candidat
from agent.local.vocabulaire import Cle
from audit.contexte import Contexte
from data.catalogue import Catalogue, glossaire
from data.catalogue.mots import cle_accentuee, cle_de, developper, mots_de
from data.texte import plier

# More text columns than this are sampled only near the tables that a question names.
AXES_ECHANTILLONNES = 40
_MOTS_PAR_VALEUR = 12
_DECOMPTES = ("nombre d", "number of")
# Among more names than this, nearly any word starts one.
_NOMS_ABREGES = 150


def est_participe(mot: str) -> bool:
    return mot.lower().rstrip("es").endswith("é")


class Lexique:
    def __init__(self) -> None:
        self.entrees: dict[Cle, list[Candidat]] = defaultdict(list)
        self.debuts: set[Cle] = set()
        self.mots: set[str] = set()
        # The phrases that were written with a participle: `montant commandé`.
        self.participes: set[tuple[Cle, Candidat]] = set()

    def ajouter(self, phrases: Iterable[str], candidat: Candidat) -> None:
        for phrase in phrases:
            cle = cle_de(phrase)
            if est_participe(phrase):
                self.participes.add((cle, candidat))
            self._indexer(cle, phrase, candidat)
            if not phrase.isascii():
                self._indexer(cle_accentuee(phrase), phrase, candidat)

    def _indexer(self, cle: Cle, phrase: str, candidat: Candidat) -> None:
        if cle and len(cle) <= _MOTS_PAR_VALEUR and candidat not in self.entrees[cle]:
            self.entrees[cle].append(candidat)
            self.debuts.update(cle[:taille] for taille in range(1, len(cle) + 1))
            self.mots.update(mots_de(phrase))

    def ajouter_motifs(self, motifs: Iterable[str], candidat: Candidat) -> None:
        self.ajouter((phrase for motif in motifs for phrase in developper(motif)), candidat)


def lexique_du_catalogue(connaissance: Connaissance) -> Lexique:
    return connaissance.retenir("lexique", lambda: _du_catalogue(connaissance.catalogue), math.inf)


def _du_catalogue(catalogue: Catalogue) -> Lexique:
    lexique = Lexique()
    ajouter = lexique.ajouter_motifs
    for nom, mesure in catalogue.mesures.items():
        # `nombre de clients` is left to the grammar, which may go on: `… ayant commandé`.
        noms = mesure.synonymes.tous() + [
            libelle
            for libelle in (mesure.libelle.fr, mesure.libelle.en)
            if not (mesure.expression.startswith("COUNT") and plier(libelle).startswith(_DECOMPTES))
        ]
        ajouter(noms, Candidat("mesure", nom, mesure.table))
        ajouter(mesure.indices.tous(), Candidat("mesure", nom, mesure.table, vague=True))
        ajouter(mesure.verbes.tous(), Candidat("verbe", nom, mesure.table))
    for nom, axe in catalogue.axes.items():
        sens = "date" if axe.temporel else "axe"
        ajouter(axe.noms(), Candidat(sens, nom, axe.table))
        ajouter(axe.indices.tous(), Candidat(sens, nom, axe.table, vague=True))
        for valeur, terme in axe.valeurs.items():
            ajouter([valeur, *terme.noms()], Candidat("valeur", nom, axe.table, (valeur,)))
    for masque in catalogue.masques:
        ajouter(masque.noms(), Candidat("masque", masque.colonne, masque.table))
    for nom, sujet in catalogue.absents.items():
        ajouter(sujet.synonymes.tous() or [nom], Candidat("absent", nom))
    ajouter(catalogue.mots_neutres.tous(), Candidat("neutre", ""))
    return lexique


def axes_de_texte(connaissance: Connaissance, tables: Sequence[str]) -> list[str]:
    """The text axes worth sampling for a question about these tables, nearest first."""
    axes = connaissance.catalogue.axes
    noms = [nom for nom, axe in axes.items() if axe.type == "texte" and axe.colonne]
    if len(noms) <= AXES_ECHANTILLONNES:
        return noms
    distances = {
        table: min((connaissance.graphe.distance(t, table) for t in tables), default=math.inf)
        for table in connaissance.tables
    }
    proches = [nom for nom in noms if distances[axes[nom].table] < 20]
    return sorted(proches, key=lambda nom: distances[axes[nom].table])[:AXES_ECHANTILLONNES]


def lexique_des_valeurs(contexte: Contexte, connaissance: Connaissance, nom: str) -> Lexique:
    def produire() -> Lexique:
        axe = connaissance.catalogue.axes[nom]
        valeurs = connaissance.valeurs(contexte, axe.table, axe.colonne) or ()
        peu = len(valeurs) <= _NOMS_ABREGES
        # A written catalogue gives its own synonyms.
        traduites = peu and not axe.valeurs and connaissance.catalogue.completer
        return indexer(nom, axe.table, valeurs, debuts=axe.entite and peu, traduites=traduites)

    return connaissance.retenir(("lexique", nom), produire)


def indexer(
    nom: str, table: str, valeurs: Iterable[str], *, debuts: bool, traduites: bool = False
) -> Lexique:
    """With `debuts`, a value also answers to the start of its name: `casque`, `batterie 500`."""
    lexique = Lexique()
    for valeur in valeurs:
        lexique.ajouter([valeur], Candidat("valeur", nom, table, (valeur,)))
        mots = mots_de(valeur)
        if traduites:
            autres = (t for t in glossaire.traductions(valeur) if cle_de(t) != cle_de(valeur))
            lexique.ajouter(autres, Candidat("valeur", nom, table, (valeur,), vague=True))
        if debuts and mots and len(mots[0]) > 2:
            abreges = (" ".join(mots[:taille]) for taille in range(1, min(len(mots), 4)))
            lexique.ajouter(abreges, Candidat("valeur", nom, table, (valeur,), vague=True))
    return lexique

"""Fills a scratch log with a year of made-up activity, through the log's own write path."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace

from audit.contexte import Contexte
from audit.journal import journal, tables
from audit.journal.evenements import (
    AvisDonne,
    DemandeRefusee,
    Evenement,
    ExportRealise,
    ModeleAppele,
    OutilAppele,
    QuestionPosee,
    RefusRevu,
    ReponseRendue,
    ReponseRetenue,
    RequeteExecutee,
    ServiceAppele,
)
from garde_fous.acces.utilisateur import Utilisateur
from garde_fous.resultat import Usage

UTILISATEURS = [f"analyste{numero:02}" for numero in range(50)]
TABLES = [f"table{numero:02}" for numero in range(20)]
REGLES = ["table_inconnue", "colonne_masquee", "syntaxe", "lecture_seule", "delai"]
COLONNES = [f"{table}.secret" for table in TABLES[:4]]
_MOTS = [f"mot{numero}" for numero in range(3000)]
_AN_US = 365 * 86_400 * 1_000_000
_HISTOIRES_DISTINCTES = 6000


def histoire(hasard: random.Random) -> Iterator[Evenement]:
    """The events of one question: about six, with a refusal one time in six."""
    mots = " ".join(_MOTS[int(hasard.paretovariate(0.4)) % len(_MOTS)] for _ in range(4))
    lues = tuple(hasard.sample(TABLES, 2))
    sql = (
        f"SELECT a.region, SUM(b.montant) AS total FROM {lues[0]} a JOIN {lues[1]} b "
        f"ON b.a_id = a.id WHERE b.montant > {hasard.randrange(10_000)} GROUP BY 1 ORDER BY 2 DESC"
    )
    colonnes: dict[str, Usage] = {
        f"{lues[0]}.region": "montree",
        f"{lues[0]}.id": "filtree",
        f"{lues[1]}.montant": "agregee",
        f"{lues[1]}.a_id": "filtree",
    }
    appel = ModeleAppele(jetons_entree=2600, jetons_sortie=200, lignes_envoyees=6, cout=0.00128)
    tirage = hasard.random()
    yield QuestionPosee(question=f"Quel est le total des ventes par {mots} ?")
    yield appel
    if tirage > 0.92:
        inconnu = (hasard.choice(_MOTS),)
        yield ReponseRendue(statut="abstention", texte="Je ne sais pas.", mots_incompris=inconnu)
        return
    yield OutilAppele(outil="executer_sql")
    masquees = (hasard.choice(COLONNES),) if hasard.random() < 0.1 else ()
    if tirage < 0.17:
        yield DemandeRefusee(
            code=hasard.choice(REGLES),
            message="Cette requête est refusée.",
            origine="modele",
            sql_propose=sql,
            tables=lues,
            colonnes_masquees=masquees,
        )
    if tirage < 0.05:
        yield ReponseRendue(statut="refus", texte="Une règle l'interdit.")
        return
    yield RequeteExecutee(
        origine="modele",
        sql_propose=sql,
        sql_execute=sql,
        tables=lues,
        colonnes_masquees=masquees,
        colonnes_lues=colonnes,
        lignes=12,
        lignes_modele=12,
        empreinte_resultat="",
        duree_ms=8.5,
    )
    yield appel
    rares: list[Evenement] = [
        ReponseRetenue(code="chiffre_sans_preuve", texte="Le total est de 12 €."),
        AvisDonne(positif=tirage < 0.7),
        ExportRealise(objet="resultat", format="csv", lignes=12, colonnes_lues=colonnes),
        ServiceAppele(point="GET /commandes", issue="ok", duree_ms=20),
    ]
    yield from (rare for rare in rares if hasard.random() < 0.02)
    yield ReponseRendue(statut="repondu", texte=f"Le total est de {hasard.randrange(10**6)} €.")


def remplir(nombre: int) -> None:
    """Questions fall evenly on every hour and user: the worst case for the counters."""
    hasard = random.Random(0)
    # Redaction is timed on its own, so each of these stories is prepared once and used again.
    histoires = [
        journal.preparer(
            Contexte(
                Utilisateur(hasard.choice(UTILISATEURS), "analyste"),
                source=hasard.choice(["nord", "sud"]),
                modele=hasard.choice(["grand-modele", "petit-modele"]),
            ),
            list(histoire(hasard)),
        )
        for _ in range(_HISTOIRES_DISTINCTES)
    ]
    auditeur = Contexte(Utilisateur("auditeur", "auditeur"))
    debut, ecrits = time.time_ns() // 1000 - _AN_US, 0
    lot: list[journal.EvenementEnAttente] = []
    while ecrits < nombre:
        trace = hasard.randbytes(16).hex()
        instant = debut + _AN_US * min(ecrits + len(lot), nombre) // nombre
        brouillons = list(hasard.choice(histoires))
        for rang, brouillon in enumerate(tuple(brouillons), start=ecrits + len(lot) + 1):
            if brouillon.ligne.type == "refus" and hasard.random() < 0.5:
                revue = RefusRevu(refus=rang, verdict=hasard.choice(["justifie", "a_tort"]))
                brouillons += journal.preparer(auditeur, [revue])
        lot += [
            replace(b, ligne=b.ligne._replace(trace=trace, instant=instant)) for b in brouillons
        ]
        if len(lot) >= 200:
            with tables.ecriture(durable=False) as connexion:
                ecrits += len(journal.enchainer(connexion, lot))
            lot = []

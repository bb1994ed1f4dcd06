"""Turns an answer into tiles, keeping its question and none of its cells."""

from datetime import date
from textwrap import shorten

from agent.connaissance import Connaissance, connaitre
from agent.indicateurs.demande import Demande
from agent.indicateurs.enonce import mesures_de
from agent.indicateurs.expressions import noms_lus
from agent.question.tour import Tour, demande_a_suivre
from agent.resultats.colonnes import decrire_colonnes
from agent.resultats.croisement import croiser
from agent.tableaux import regles
from agent.tableaux.depot import COMMENTAIRE_MAX, TITRE_MAX
from agent.tableaux.mois import Regle, caler
from agent.tableaux.tuile import COLONNES, TOUS_LES_MOIS, Tuile
from audit.contexte import Contexte
from data.environnement import aujourdhui

_COLONNES_PAR_DEMI_TUILE = 5


def est_epinglable(tour: Tour) -> bool:
    """An answer with no rows is too: "no overdue invoice" is worth a tile."""
    return tour.statut == "repondu" and bool(tour.executions or tour.documents)


def tuiles_de(contexte: Contexte, tour: Tour) -> list[Tuile]:
    """The main result first, then each other one that a language model's answer rests on."""
    titre = shorten(tour.question, TITRE_MAX, placeholder="…")
    if not tour.executions:
        texte = "\n\n".join(document.reponse for document in tour.documents)[:COMMENTAIRE_MAX]
        return [Tuile(genre="commentaire", titre=titre, textes={TOUS_LES_MOIS: texte})]
    principale = Tuile(
        genre="sql",
        titre=titre,
        forme=tour.forme,
        question=tour.sujet or tour.question,
        requete=tour.executions[-1].requete,
        posee_le=tour.aujourdhui,
        politique=tour.politique,
    ).avec(**_disposition(tour))
    autres = [
        principale.avec(
            id=f"{principale.id}{rang}", requete=autre.executions[0].requete, forme=None
        )
        for rang, autre in enumerate(tour.autres_resultats if tour.redige_par_un_modele else ())
        if autre.executions[0].requete not in [total.requete for total in tour.totaux]
    ]
    if not (demande := demande_a_suivre([tour])):
        return [principale, *autres]
    connaissance = connaitre(contexte)
    lues = {nom for mesure in mesures_de(connaissance, demande) for nom in noms_lus(mesure)}
    typee = principale.avec(
        genre="ecart" if any(entete.cascade for entete in tour.entetes) else "indicateur",
        titre=titre if demande.question_certifiee else "",
        demande=tour.demande,
        mots={nom: mot for nom, mot in tour.mots.items() if nom in lues},
        requete="",
        axe_de_date=regles.date_de(connaissance, demande),
    )
    return [typee.avec(regle=_regles(connaissance, typee, demande)[0]), *autres]


def _disposition(tour: Tour) -> dict[str, object]:
    """A figure is small. Totals and gaps are read in a table, which needs room for its columns."""
    resultat = tour.resultat or tour.executions[-1].resultat
    entetes = decrire_colonnes(resultat, tour.entetes)
    if len(resultat["lignes"]) == 1 and entetes[0].role == "mesure":
        chiffres = len({entete.compare[0] for entete in entetes if entete.compare})
        return {"largeur": 1 if (chiffres or len(entetes)) == 1 else 2}
    affichage, colonnes = "graphique", sum(entete.role != "mesure" for entete in entetes)
    if croise := croiser(resultat["lignes"], entetes, [total.resultat for total in tour.totaux]):
        affichage, colonnes = "les_deux" if tour.forme else "lignes", len(croise.colonnes) + 1
    elif tour.totaux and entetes[0].role != "temps":
        affichage, colonnes = "les_deux", len(entetes)
    largeur = 2 if colonnes <= _COLONNES_PAR_DEMI_TUILE else COLONNES
    return {"affichage": affichage, "largeur": largeur}


def _regles(connaissance: Connaissance, tuile: Tuile, demande: Demande) -> list[Regle | None]:
    jour = tuile.posee_le or aujourdhui()
    return regles.regles_possibles(connaissance, demande, tuile.question, jour)


def choix_de_periode(
    contexte: Contexte, tuile: Tuile, mois: date | None = None
) -> dict[Regle | None, str]:
    """Each rule that the tile may follow, and the dates that it would cover for that month."""
    if not tuile.demande:
        return {}
    connaissance, demande = connaitre(contexte), Demande.model_validate(tuile.demande)
    mois = mois or regles.dernier_mois(connaissance, tuile.axe_de_date)
    calees = {
        regle: caler(demande, regle, mois) if regle else demande
        for regle in (tuile.regle, *_regles(connaissance, tuile, demande))
    }
    return {r: regles.dire_les_dates(connaissance, calee) for r, calee in calees.items() if calee}

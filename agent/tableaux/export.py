"""A board as a file. It is run again for it, and the file's hash closes that story."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from io import BytesIO

from agent.atelier.telechargement import annoncer
from agent.indicateurs.libelles import majuscule
from agent.question.tour import Tour
from agent.resultats.classeur import Lignes, avec_libelles, pour_excel, sans_bruit
from agent.resultats.colonnes import decrire_colonnes, ecrire_cellule
from agent.resultats.croisement import croiser
from agent.resultats.entete import Entete
from agent.tableaux.consultation import Consultation, TuileLue
from agent.tableaux.mois import ecrire_mois, nommer_mois
from agent.tableaux.tuile import Tableau
from audit.consultation import export
from audit.contexte import Contexte
from data.formats import formater_date
from data.langue import _
from data.tableur import BlocDeFeuille, a_l_heure_de, ecrire_classeur


@dataclass(frozen=True)
class Format:
    extension: str
    type_mime: str
    rediger: Callable[[Consultation, list[TuileLue]], bytes]
    # The most rows of a result that it holds.
    lignes_max: int | None = None


def exporter(
    contexte: Contexte, tableau: Tableau, mois: date | None, format_: Format
) -> tuple[bytes, list[TuileLue]]:
    consultation = Consultation(contexte, tableau, mois)
    lues = [consultation.lire(t) for t in tableau.tuiles if not t.vierge(consultation.mois)]
    tours = [t for lue in lues if lue.tour for t in (lue.tour, *lue.tour.autres_resultats)]
    annonce = annoncer(
        "tableau",
        format_.extension,
        [
            (t.executions[-1], len(t.resultat["lignes"][: format_.lignes_max]))
            for t in tours
            if t.resultat
        ],
        titre=tableau.titre,
        mois=ecrire_mois(consultation.mois),
    )
    octets = format_.rediger(consultation, lues)
    return export.livrer(consultation.contexte, annonce, octets), lues


def dire_le_mois(consultation: Consultation) -> str:
    mois = majuscule(nommer_mois(consultation.mois))
    return _("{mois} (en cours)").format(mois=mois) if consultation.en_cours else mois


def dire_l_edition(consultation: Consultation) -> str:
    instant = consultation.instant
    return _("Calculé le {jour} à {heure} pour {qui}").format(
        jour=formater_date(instant.date()),
        heure=f"{instant:%H:%M %Z}",
        qui=consultation.contexte.utilisateur.id,
    )


def en_classeur(consultation: Consultation, lues: list[TuileLue]) -> bytes:
    """Figures and comments on the first sheet, then a sheet for each table."""
    chapeau = [
        f"{consultation.connaissance.source.titre} · {dire_le_mois(consultation)}",
        dire_l_edition(consultation),
        _("Référence : {reference}").format(reference=consultation.reference),
    ]
    synthese = [BlocDeFeuille(consultation.tableau.titre, chapeau)]
    feuilles = [(_("Synthèse"), synthese)]
    for lue in lues:
        portee = ", ".join(filter(None, [lue.portee, _("ne suit pas le mois") * lue.fixe]))
        textes = [majuscule(portee), *lue.texte.replace("**", "").split("\n"), lue.message]
        tete = BlocDeFeuille(lue.titre, [*filter(None, textes), *lue.notes])
        tours = [lue.tour, *lue.tour.autres_resultats] if lue.tour else []
        blocs = [tete, *(_bloc(consultation, tour) for tour in tours)]
        if any(tour.resultat and len(tour.resultat["lignes"]) > 1 for tour in tours):
            feuilles.append((lue.titre, blocs))
        else:
            synthese += blocs
    ecrire_classeur(flux := BytesIO(), feuilles)
    return flux.getvalue()


def _bloc(consultation: Consultation, tour: Tour) -> BlocDeFeuille:
    entetes, lignes, total = _comme_a_l_ecran(tour)
    lignes, formats = pour_excel(sans_bruit([*lignes, *total], entetes), entetes)
    lisibles = avec_libelles(lignes, entetes)
    if total:
        lisibles[-1][0] = _("Total")
    return BlocDeFeuille(
        colonnes=[entete.libelle for entete in entetes],
        lignes=a_l_heure_de(str(consultation.instant.tzinfo), lisibles),
        formats=formats,
    )


def _comme_a_l_ecran(tour: Tour) -> tuple[list[Entete], Lignes, Lignes]:
    """Its headers, its rows, and the engine's total row if it has one."""
    assert tour.resultat
    entetes, lignes = decrire_colonnes(tour.resultat, tour.entetes), tour.resultat["lignes"]
    totaux = [total.resultat for total in tour.totaux]
    if not (croise := croiser(lignes, entetes, totaux)):
        total = totaux[-1]["lignes"] if totaux else []
        return entetes, lignes, [[None] * (len(entetes) - len(t)) + t for t in total]
    bas, travers = (entetes[axe] for axe in croise.axes)
    noms = [*(ecrire_cellule(membre, travers) for membre in croise.colonnes[:-1]), _("Total")]
    *corps, pied = (
        [r, *(croise.cases.get((r, c)) for c in croise.colonnes)] for r in croise.rangees
    )
    return [bas, *(replace(entetes[2], libelle=nom) for nom in noms)], corps, [[None, *pied[1:]]]

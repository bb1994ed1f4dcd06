"""Whether a date in the answer is one of a result, of its query, of the question or today's."""

from garde_fous.reponse.dates import Intervalle
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.tableau import ResultatLu
from garde_fous.reponse.verdict import Justification


def source_de_date(lectures: tuple[Intervalle, ...], dossier: Dossier) -> Justification | None:
    for dite in lectures:
        for tableau in dossier.tableaux:
            if source := _dans_un_resultat(dite, tableau):
                return source
        for lues, source in dossier.textes:
            if any(_soutient(connue, dite) for connue in lues.periodes):
                return source
        # A range with no end stops today.
        jour = dossier.aujourdhui
        etendues = [tableau.requete.filtres.etendue for tableau in dossier.recents]
        ouverte = not etendues or any(etendue and etendue.dernier >= jour for etendue in etendues)
        if (ouverte or dite.jours == 1) and dite.contient(Intervalle(jour, jour)):
            return Justification("aujourdhui")
    return None


def _soutient(connue: Intervalle, dite: Intervalle) -> bool:
    """A date vouches for its month and its year; a period, for its first and last days too."""
    return (connue.datee or not dite.datee) and (dite.contient(connue) or dite.borde(connue))


def _dans_un_resultat(dite: Intervalle, tableau: ResultatLu) -> Justification | None:
    filtres, requete = tableau.requete.filtres, tableau.source("requete")
    noms = (mentions(nom.replace("_", " ")) for nom in tableau.requete.noms_chiffres)
    ecrites = [*filtres.periodes, *(periode for nom in noms for periode in nom.periodes)]
    # The cell that is this very period comes first.
    connues = [cellule for cellule in tableau.periodes if cellule[0].jours == dite.jours]
    connues += [*((periode, requete) for periode in ecrites), *tableau.periodes]
    # A month may be known by its number, and its year from elsewhere.
    annee_connue = any(connue.premier.year == dite.premier.year for connue, _ in connues)
    for connue, source in connues:
        if _soutient(connue, dite) or (annee_connue and not connue.datee and dite.borde(connue)):
            return source
    return requete if dite in filtres.lendemains else None

"""Whether a date in the answer is one of a result, of its query, of the question or today's."""

from datetime import date

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dates import Date, Intervalle
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.tableau import ResultatLu
from garde_fous.reponse.texte import TexteLu
from garde_fous.reponse.verdict import Justification


def source_de_date(trouvee: Date, texte: TexteLu, dossier: Dossier) -> Justification | None:
    phrase = texte.phrase(trouvee.debut)
    for dite in trouvee.lectures:
        for tableau in dossier.tableaux:
            if source := _dans_un_resultat(dite, tableau) or _autour_du_filtre(
                dite, tableau, phrase
            ):
                return source
        for lues, source in dossier.textes:
            if any(_soutient(connue, dite) for connue in lues.periodes):
                return source
        if _compte_d_aujourdhui(dite, phrase, dossier):
            return Justification("aujourdhui")
    return None


def _soutient(connue: Intervalle, dite: Intervalle) -> bool:
    """A date vouches for its month and its year; a period, for its first and last days too."""
    return (connue.datee or not dite.datee) and (dite.contient(connue) or dite.borde(connue))


def _dans_un_resultat(dite: Intervalle, tableau: ResultatLu) -> Justification | None:
    cellules = tableau.periodes
    for connue, source in cellules:
        if dite.contient(connue) and connue.contient(dite) and (connue.datee or not dite.datee):
            return source
    noms = (mentions(nom.replace("_", " ")) for nom in tableau.requete.noms_chiffres)
    filtrees = [*tableau.requete.filtres.periodes, *(p for nom in noms for p in nom.periodes)]
    if any(_soutient(connue, dite) for connue in filtrees):
        return tableau.source("requete")
    connues = [*cellules, *((periode, tableau.source("requete")) for periode in filtrees)]
    # A month may be known by its number, and its year from elsewhere.
    annee_connue = any(c.datee and c.premier.year == dite.premier.year for c, _ in connues)
    for connue, source in connues:
        if _soutient(connue, dite) or (annee_connue and not connue.datee and dite.borde(connue)):
            return source
    return None


def _autour_du_filtre(dite: Intervalle, tableau: ResultatLu, phrase: str) -> Justification | None:
    filtres = tableau.requete.filtres
    borne = dite in filtres.lendemains
    # What the result lacks can only be named from the range that was searched, or next to it.
    etendue = filtres.etendue
    dedans = etendue and etendue.premier > date.min and (etendue.premier - dite.dernier).days <= 1
    ecart = (dite.premier - etendue.dernier).days if etendue else 0
    absente = (dedans or ecart > 0) and ecart < 32 and mots.NEGATION.search(phrase)
    return tableau.source("requete") if borne or absente else None


def _compte_d_aujourdhui(dite: Intervalle, phrase: str, dossier: Dossier) -> bool:
    jour = dossier.aujourdhui
    # A range with no end stops today.
    etendues = (tableau.requete.filtres.etendue for tableau in dossier.recents)
    ouverte = any(etendue and etendue.dernier >= jour for etendue in etendues)
    admise = dite.jours == 1 or ouverte or not dossier.tableaux or mots.MAINTENANT.search(phrase)
    return bool(admise) and dite.contient(Intervalle(jour, jour))

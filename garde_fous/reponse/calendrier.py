"""Whether a date in the answer is one of a result, of its query, of the question or today's."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from dateutil.relativedelta import relativedelta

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
    voisine = etendue and (etendue.premier - dite.dernier).days == 1
    dedans = etendue and etendue.premier > date.min and etendue.contient(dite)
    apres = etendue and (dite.premier - etendue.dernier).days in range(1, 32)
    absente = (dedans or voisine or apres) and mots.NEGATION.search(phrase)
    return tableau.source("requete") if borne or absente else None


def _compte_d_aujourdhui(dite: Intervalle, phrase: str, dossier: Dossier) -> bool:
    jour = dossier.aujourdhui
    jours = [jour]
    relatives = [tableau for tableau in dossier.recents if tableau.requete.relative]
    for tableau in relatives:
        jours += _jours_recules(jour, tableau.execution.requete)
    if dite.jours == 1 and not relatives:
        return dite.contient(Intervalle(jour, jour))
    # A range with no end stops today.
    etendues = (tableau.requete.filtres.etendue for tableau in dossier.recents)
    ouverte = any(etendue and etendue.dernier >= jour for etendue in etendues)
    if not (relatives or ouverte or not dossier.tableaux or mots.MAINTENANT.search(phrase)):
        return False
    periodes = [Intervalle(repere, repere) for repere in jours]
    if relatives:
        periodes += [Intervalle.des_mois(repere.year, repere.month, 1) for repere in jours]
        periodes += [Intervalle.des_mois(repere.year) for repere in jours]
    return any(_soutient(periode, dite) for periode in periodes)


def _jours_recules(jour: date, requete: str) -> Iterator[date]:
    """The days that `'-30 days'` or `INTERVAL 3 MONTH` reach, bound included or not."""
    for nombre, unite in mots.DECALAGE_SQL.findall(requete.lower()):
        with suppress(ValueError, OverflowError):
            recule = jour - relativedelta(**{f"{unite}s": int(nombre)})  # type: ignore[arg-type]
            yield from (recule, recule + relativedelta(days=1))

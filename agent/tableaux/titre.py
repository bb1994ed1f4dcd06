"""A tile's default title: in the analyst's words, and true of every month."""

from agent.connaissance import Connaissance
from agent.indicateurs import Demande, calendrier
from agent.indicateurs.demande import ECART, Periode
from agent.indicateurs.enonce import enoncer
from agent.tableaux.mois import periodes_de
from agent.tableaux.regles import nommer_regle
from agent.tableaux.tuile import Tuile
from data.formats import formater_liste
from data.langue import N_, _

_RECULS = {"mois": N_("M-{nombre}"), "annee": N_("N-{nombre}")}
_CUMULS = {3: N_("trimestre à date"), 6: N_("semestre à date"), 12: N_("année à date")}


def titrer(connaissance: Connaissance, tuile: Tuile, demande: Demande) -> str:
    """Its references and its span tell it from another tile of the same measure."""
    sujet = demande.avec(periodes=[], filtres=[], conditions=[])
    if tuile.genre == "ecart":
        mesure = enoncer(connaissance, sujet.avec(axes=[]), tuile.mots)
        titre = _("{mesure} : d'où vient l'écart").format(mesure=mesure)
    else:
        periodes = periodes_de(demande) if demande.comparaison == ECART else []
        references = [*(_reference(periodes[0], p) for p in periodes[1:]), *demande.contre]
        contre = [formater_liste([*dict.fromkeys(references)])] if references else []
        titre = enoncer(connaissance, sujet.avec(contre=contre), tuile.mots)
    if not (regle := tuile.regle) or regle.duree == 1 or regle.genre == "entiere":
        return titre
    return f"{titre}, {_(_CUMULS[regle.duree]) if regle.genre == 'cumul' else nommer_regle(regle)}"


def _reference(sujet: Periode, passee: Periode) -> str:
    nombre, grain = calendrier.recul(sujet, passee) or (0, "")
    return _(_RECULS[grain]).format(nombre=nombre) if grain in _RECULS else _("période précédente")

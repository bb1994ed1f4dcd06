"""How recent the data behind an answer is."""

from agent.connaissance import Connaissance
from agent.indicateurs import Calcul
from data.annotations import lire_annotation
from data.formats import formater_date
from data.langue import _
from data.provenance import provenance


def dire_la_fraicheur(connaissance: Connaissance, calcul: Calcul) -> str:
    """The last day that its tables cover and, for files, when they were imported."""
    catalogue = connaissance.catalogue
    lues = [table for table in calcul.execution.tables if table in connaissance.tables]
    if calcul.plan:
        dates = {feuille.date for feuille in calcul.plan.feuilles}
    else:
        dates = {m.date for m in catalogue.mesures.values() if m.table in lues}
    dates &= catalogue.axes.keys()
    jours = (catalogue.axes[nom] for nom in dates if catalogue.axes[nom].type != "annee")
    fins = [bornes[1] for axe in jours if (bornes := connaissance.couverture(axe))]
    phrases = []
    if fin := calcul.fin_du_realise or max(fins, default=None):
        phrases.append(_("Dernière date des données : {jour}.").format(jour=formater_date(fin)))
    # A view by period is as fresh as the table that it restates.
    noms = {lire_annotation(connaissance.tables[nom].description).deplie or nom for nom in lues}
    origines = provenance(connaissance.source.base)
    if imports := [jour for nom in noms & origines.keys() if (jour := origines[nom].importe_le)]:
        phrases.append(_("Importées le {jour}.").format(jour=formater_date(min(imports).date())))
    return " ".join(phrases)

"""The periods of a reading, once it is known what they date."""

from dataclasses import replace
from datetime import date

from agent.indicateurs import calendrier
from agent.indicateurs.demande import Periode
from agent.lecteur.exercices import colonne_d_exercice, en_exercices
from agent.lecteur.grammaire import liste
from agent.lecteur.lien import Lien
from agent.lecteur.liens import dernier_jour
from agent.lecteur.moments import Moment
from agent.lecteur.phrase import Phrase
from data.environnement import aujourdhui

COMPARATIFS = ("vs", "hausse", "baisse", "variation", "ecart", "contribution")


def lire_periodes(
    phrase: Phrase, table: str, grains: list[str], anciennes: list[Periode]
) -> list[Periode]:
    """`anciennes` are those of the question that this one follows up."""
    liens = phrase.prendre_tous("periode")
    moments = en_exercices(phrase, {a: a.moment for a in liens if a.moment}, table)
    compare = phrase.dit(*COMPARATIFS) or (phrase.dit("tendance") and not grains)
    # `De mars à juin` compares its two ends only when it has nothing else to be compared with.
    seul = len(moments) == 1 and not phrase.dit("reference", "mensuelle")
    nommes = [m.periode for m in moments.values() if not m.recul]
    # In `novembre vs N-1`, and in `et l'année précédente ?`, it counts from the other period.
    relative = compare or liste("reculs") & {*phrase.mots(*liens)}
    repere = nommes[0] if nommes else anciennes[-1] if anciennes and relative else None
    ancienne = (anciennes[0].fin or anciennes[0].debut) if len(anciennes) == 1 else None
    periodes: list[Periode] = []
    for lien, moment in moments.items():
        if moment.recul and repere:
            reculee = calendrier.decaler_periode(repere, moment.recul[1], -moment.recul[0])
            exercice = any(autre.exercice for autre in moments.values())
            moment = replace(moment, periode=reculee, exercice=exercice)
        elif moment.sans_annee and ancienne:
            moment = moment.en(ancienne.year)
        elif moment.sans_annee and (annees := _annees(moments)):
            periodes += [moment.en(annee).periode for annee in annees]
            continue
        elif _est_une_annee(moment) and any(autre.sans_annee for autre in moments.values()):
            continue
        for periode in _resoudre(phrase, moment, table, grains, compare=compare and seul):
            axe = periode.axe or _date_nommee(phrase, lien, table, len(liens))
            periodes.append(periode.model_copy(update={"axe": axe}))
    return [*dict.fromkeys(_aligner(phrase, periodes, [*moments.values()]))]


def _est_une_annee(moment: Moment) -> bool:
    """One, or two that a part of the year applies to: `S1, de 2025 à 2026`."""
    grains = {calendrier.grain_de(periode) for periode in moment.bouts or (moment.periode,)}
    return grains == {"annee"} and not moment.recul


def _annees(moments: dict[Lien, Moment]) -> list[int]:
    annees = (m.bouts or (m.periode,) for m in moments.values() if _est_une_annee(m))
    return [periode.debut.year for bouts in annees for periode in bouts if periode.debut]


def _aligner(phrase: Phrase, periodes: list[Periode], moments: list[Moment]) -> list[Periode]:
    """`à fin novembre 2026 vs 2025` compares eleven months with eleven."""
    memes = phrase.contient("meme", "memes", "same")
    parties = (m.periode for m in moments if m.arrete or (memes and not _est_une_annee(m)))
    arrete = next(parties, None)
    if not (arrete and arrete.fin):
        return periodes
    return [
        calendrier.decaler_periode(arrete, "annee", p.debut.year - arrete.fin.year)
        if p.debut and calendrier.grain_de(p) == "annee"
        else p
        for p in periodes
    ]


def _resoudre(
    phrase: Phrase, moment: Moment, table: str, grains: list[str], *, compare: bool
) -> list[Periode]:
    if moment.bouts and compare and (not grains or phrase.opter(oui=0.15, non=0)):
        premier, dernier = moment.bouts
        voisins = premier.fin and dernier.debut and (dernier.debut - premier.fin).days == 1
        if voisins or phrase.dit(*COMPARATIFS, "part", "combien") or phrase.opter(oui=0.1, non=0):
            return [*moment.bouts]
    if moment.glissant:
        return [_glissante(phrase, moment, grains)]
    colonne = colonne_d_exercice(phrase, table) if moment.exercice else ""
    return [moment.periode.model_copy(update={"axe": colonne})]


def _glissante(phrase: Phrase, moment: Moment, grains: list[str]) -> Periode:
    """A series wants whole months, and so does data that stops at a month's end."""
    assert moment.glissant
    (nombre, grain), jour = moment.glissant, aujourdhui()
    debut_du_courant = calendrier.bornes(jour, grain)[0]
    en_cours = dernier_jour(phrase.connaissance) >= debut_du_courant
    serie = grains or phrase.dit("tendance")
    if grain == "jour" or (en_cours and not serie and grain != "annee"):
        return moment.periode
    fin = jour if en_cours else debut_du_courant - calendrier.UN_JOUR
    debut = calendrier.decaler(calendrier.bornes(fin, grain)[0], grain, 1 - nombre)
    return Periode(debut=debut, fin=fin)


def _date_nommee(phrase: Phrase, periode: Lien, table: str, periodes: int) -> str:
    """In `CA 2026 des clients inscrits en 2024`, the second period has a date of its own."""
    evenement = phrase.avant(periode)
    if not phrase.est_libre(evenement, "date"):
        return ""
    compare = phrase.dit(*COMPARATIFS) or phrase.apres(periode).est("periode")
    if evenement.table == table and (periodes == 1 or compare or phrase.dit("aucun")):
        return ""
    if evenement.table != table and phrase.dit("duree"):
        return ""
    phrase.prendre(evenement)
    return evenement.nom


def periodes_par_defaut(phrase: Phrase, dite: Periode | None) -> list[Periode]:
    """What a change is measured between, when the question gives one period or none."""
    if dite is None or not (dite.debut and dite.fin):
        fin = min(aujourdhui(), dernier_jour(phrase.connaissance))
        if dite and dite.debut:  # `depuis 2024`
            return [calendrier.exercice(annee, 1) for annee in (dite.debut.year, fin.year)]
        phrase.douter(0.03, "suppose")
        fin = calendrier.bornes(fin, "mois")[1] if fin < aujourdhui() else fin
        dite = Periode(debut=date(fin.year, 1, 1), fin=fin)
    grain = calendrier.grain_de(dite)
    if grain in (None, "annee") or phrase.dit("annuelle"):
        grain = "annee"
    elif not phrase.dit("mensuelle"):
        grain = phrase.supposer((0, grain), (0.16, "annee"))
    return [calendrier.decaler_periode(dite, str(grain), -1), dite]

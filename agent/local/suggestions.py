"""Questions to offer. Each one is read before it is offered, so that it really has an answer."""

from collections.abc import Iterable, Iterator
from itertools import islice

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs.demande import Demande
from agent.indicateurs.entetes import majuscule
from agent.indicateurs.termes import au_pluriel, choisir_axe, choisir_mesure
from agent.local.comprehension import comprendre
from agent.local.phrase import Doute, Incompris
from agent.local.reconnaissance import detecter_langue, reconnaitre
from agent.local.regles.nombres import assembler_nombres
from agent.local.regles.periodes import lire_periodes
from audit.contexte import Contexte
from data.catalogue import glossaire
from data.erreurs import Refus
from data.langue import _, langue_courante

SUGGESTIONS = 3
_ESSAIS = 12
_AXES_REGARDES = 8


def comprises(
    contexte: Contexte,
    connaissance: Connaissance,
    questions: Iterable[str],
    precedente: Demande | None = None,
    nombre: int = 6,
) -> list[str]:
    """The first of `questions` that are understood, each with a meaning of its own."""
    lues: dict[str, str] = {}
    for question in islice(questions, _ESSAIS):
        langue = detecter_langue(connaissance, question)
        try:
            demande = comprendre(contexte, connaissance, question, langue, precedente).demande
        except (Incompris, Doute, Refus):
            continue
        if demande != precedente and not connaissance.sujet_interdit(question):
            lues.setdefault(demande.model_dump_json(), majuscule(question))
        if len(lues) == nombre:
            break
    return list(lues.values())


def exemples(contexte: Contexte, connaissance: Connaissance) -> list[str]:
    """For an empty page: the catalogue's own, or else some that its measures and axes allow."""
    return connaissance.catalogue.exemples.courants() or _generiques(contexte, connaissance)


def _generiques(contexte: Contexte, connaissance: Connaissance) -> list[str]:
    def produire() -> list[str]:
        catalogue = connaissance.catalogue
        mesures = sorted(
            catalogue.mesures.items(),
            key=lambda m: (
                m[0] != catalogue.mesure_par_defaut,
                not m[1].date,
                not m[1].expression.startswith("SUM"),
                not m[1].unite,
                bool(m[1].verbes.tous()),
            ),
        )
        noms = [nom for nom, _mesure in mesures[:2]]
        noms += [d for _nom, m in mesures[:1] if (d := catalogue.decompte(m.table))]
        series = [list(_autour(contexte, connaissance, nom)) for nom in dict.fromkeys(noms)]
        questions = (
            [*series[0][:3], *(q for serie in series[1:] for q in serie[1:3])] if series else []
        )
        return comprises(contexte, connaissance, questions)

    return connaissance.retenir(("exemples", langue_courante()), produire)


def _autour(contexte: Contexte, connaissance: Connaissance, nom: str) -> Iterator[str]:
    mesure = connaissance.catalogue.mesures[nom]
    axes = [
        choisir_axe(connaissance, axe)
        for axe in _axes_parlants(contexte, connaissance, mesure.table)
    ]
    libelles = [axe.libelle.lower() for axe in axes[:1]]
    if date := connaissance.catalogue.axes.get(mesure.date):
        libelles.append(_("année") if date.type == "annee" else _("mois"))
    for libelle in libelles:
        yield _("{mesure} par {axe}").format(mesure=mesure.libelle, axe=libelle)
    for axe in axes[1:3]:
        yield _("Top 5 des {choses} par {mesure}").format(
            choses=au_pluriel(axe), mesure=mesure.libelle
        )
    yield str(mesure.libelle)


def _axes_parlants(contexte: Contexte, connaissance: Connaissance, table: str) -> list[str]:
    """The text axes of a table and its parents that have a few values, not one per row."""
    axes, graphe = connaissance.catalogue.axes, connaissance.graphe
    noms = [
        nom
        for nom, axe in axes.items()
        if axe.type == "texte" and axe.colonne and graphe.mene_a_une_ligne(table, axe.table)
    ]
    if not connaissance.catalogue.completer:
        return noms
    noms = [nom for nom in noms if not glossaire.est(axes[nom].colonne, "prenoms")]
    noms = sorted(noms, key=lambda nom: graphe.distance(table, axes[nom].table))[:_AXES_REGARDES]
    tailles = {
        n: len(connaissance.valeurs(contexte, axes[n].table, axes[n].colonne) or ()) for n in noms
    }
    return sorted((nom for nom in noms if tailles[nom] > 1), key=lambda nom: tailles[nom] > 30)


def suggerer(contexte: Contexte, connaissance: Connaissance, demande: Demande | None) -> list[str]:
    """Follow-ups to a demand; without one, questions to start from."""
    if demande is None or not demande.mesures or demande.detail:
        return _generiques(contexte, connaissance)[:SUGGESTIONS]
    return connaissance.retenir(
        ("suites", langue_courante(), _forme(demande)),
        lambda: comprises(
            contexte, connaissance, _suites(contexte, connaissance, demande), demande, SUGGESTIONS
        ),
    )


def _forme(demande: Demande) -> str:
    """What follow-ups depend on: not the values, so that few forms are remembered."""
    grains = [calendrier.grain_de(periode) for periode in demande.periodes]
    filtres = [(filtre.axe, len(filtre.valeurs) > 1) for filtre in demande.filtres]
    return repr(
        (
            demande.mesures,
            demande.axes,
            demande.comparaison,
            demande.resume,
            demande.ordre,
            bool(demande.limite),
            bool(demande.seuils),
            filtres,
            grains,
        )
    )


def _suites(contexte: Contexte, connaissance: Connaissance, demande: Demande) -> Iterator[str]:
    mesure = choisir_mesure(connaissance, demande.mesures[0])
    pris = {*demande.axes, *(filtre.axe for filtre in (*demande.filtres, *demande.cibles))}
    temporelle = any(choisir_axe(connaissance, axe).temporel for axe in demande.axes)
    axes = [
        axe
        for axe in _axes_parlants(contexte, connaissance, mesure.definition.table)
        if axe not in pris
    ]
    for axe in axes[:1]:
        yield _("Et par {axe} ?").format(axe=choisir_axe(connaissance, axe).libelle.lower())
    if (
        len(demande.periodes) == 1
        and not demande.comparaison
        and not demande.limite
        and not temporelle
    ):
        yield _("Et la variation sur un an ?")
    elif len(demande.periodes) == 1:
        yield _("Et l'année précédente ?")
    if not temporelle and not demande.limite and not demande.comparaison:
        yield _("Et par {axe} ?").format(axe=_("mois"))
    if len(demande.axes) == 1 and not temporelle and not demande.comparaison:
        yield _("Et en pourcentage ?")
    for nom, autre in connaissance.catalogue.mesures.items():
        if nom not in demande.mesures and autre.table == mesure.definition.table:
            yield _("Et en {mesure} ?").format(mesure=autre.libelle)
    for axe in axes[1:]:
        yield _("Et par {axe} ?").format(axe=choisir_axe(connaissance, axe).libelle.lower())


def questions_voisines(contexte: Contexte, connaissance: Connaissance, question: str) -> list[str]:
    """The nearest questions to one that was not understood, made of the parts that were."""
    catalogue = connaissance.catalogue
    phrase = reconnaitre(contexte, connaissance, " ".join(question.split()[:60]), langue_courante())
    try:
        assembler_nombres(phrase)
        lire_periodes(phrase, [])
    except (Incompris, Doute):
        pass
    periodes = [calendrier.situer_periode(s.valeur.periode) for s in phrase.tous("periode")[:1]]
    valeurs = [f"({s.texte})" for s in phrase.tous("valeur")[:1]]
    noms = [catalogue.axes[s.valeur] for s in phrase.tous("axe")]
    mesures = [s.valeur for s in phrase.tous("mesure")]
    mesures += [d for axe in noms if axe.entite and (d := catalogue.decompte(axe.table))]
    if valeurs or periodes or noms:
        mesures += filter(None, [catalogue.mesure_par_defaut])
    groupes = [str(axe.libelle) for axe in noms if not axe.entite]
    groupes += [
        _(calendrier.LIBELLES[s.valeur])
        for s in phrase.tous("grain", "frequence")
        if s.precedent.est("par", "chaque") or s.est("frequence")
    ]

    def proposer() -> Iterator[str]:
        for nom in list(dict.fromkeys(mesures))[:2]:
            libelle = str(catalogue.mesures[nom].libelle)
            for groupe in groupes[:1]:
                libelle = _("{mesure} par {axe}").format(mesure=libelle, axe=groupe)
            yield " ".join([libelle, *valeurs, *periodes])
        for nom in mesures[:1]:
            yield from (
                " ".join([q, *periodes]) for q in islice(_autour(contexte, connaissance, nom), 2)
            )
        yield from _generiques(contexte, connaissance)

    return comprises(contexte, connaissance, proposer(), nombre=SUGGESTIONS)

"""What each figure of a model's text is, in Vigie's words, so that no wording can hide it."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from agent.indicateurs.enonce import dire_la_portee
from agent.indicateurs.hypotheses import expliquer
from agent.question.issue import Obtenu
from agent.question.tour import OrigineDuChiffre
from agent.resultats.colonnes import decrire_colonnes, ecrire_cellule
from data.langue import _
from garde_fous.reponse.requete import decomposer, lire_requete

_CELLULES_PAR_COLONNE = 8
_SIGNES_PAR_LIBELLE = 60
_SIGNES_DES_CONDITIONS = 400


def legender(
    reponse: str, provenances: Sequence[OrigineDuChiffre], montres: Sequence[Obtenu]
) -> list[str]:
    """A line for each column quoted, one for each result's scope, one for each computed figure."""
    cellules = [c for p in provenances for c in p.operandes or [p] if c.colonne]
    lignes = []
    for requete in dict.fromkeys(cellule.requete for cellule in cellules):
        siennes = [cellule for cellule in cellules if cellule.requete == requete]
        if colonnes := [*_colonnes(montres[requete], siennes)]:
            lignes += [*colonnes, _portee(montres[requete])]
    calculs = (f"{reponse[p.debut : p.fin]} = {p.formule}" for p in provenances if p.calcul)
    return [*lignes, *dict.fromkeys(calcul.replace("*", "") for calcul in calculs)]


def _colonnes(obtenu: Obtenu, citees: list[OrigineDuChiffre]) -> Iterator[str]:
    resultat = obtenu.execution.resultat
    entetes = decrire_colonnes(resultat, [*obtenu.entetes])
    for position, entete in enumerate(entetes):
        numeros = sorted({c.ligne for c in citees if c.colonne == entete.libelle})
        if entete.role != "mesure" or not numeros:
            continue
        valeurs = []
        for ligne in (resultat["lignes"][numero - 1] for numero in numeros[:_CELLULES_PAR_COLONNE]):
            noms = [
                ecrire_cellule(cellule, axe)[:_SIGNES_PAR_LIBELLE]
                for cellule, axe in zip(ligne, entetes, strict=True)
                if axe.role != "mesure" and cellule is not None
            ]
            valeur = ecrire_cellule(ligne[position], entete)
            valeurs.append(f"{valeur} ({', '.join(noms[:3])})" if noms else valeur)
        yield _("{colonne} : {valeur}").format(
            colonne=entete.libelle + _agregat(obtenu, position),
            valeur=_(" ; ").join(valeurs + ["…"] * (len(numeros) > len(valeurs))),
        )


def _agregat(obtenu: Obtenu, position: int) -> str:
    """A free query's alias is the model's word too, so what it computes is told beside it."""
    execution = obtenu.execution
    noms = tuple(execution.resultat["colonnes"])
    lue = lire_requete(execution.requete, execution.dialecte, noms).formules[position]
    if obtenu.calcul or not (lue.agregat or lue.colonnes_lues - {noms[position].lower()}):
        return ""
    genres = {"sum": _("somme"), "avg": _("moyenne"), "min": _("minimum"), "max": _("maximum")}
    genre = _("décompte") if lue.denombrement else genres.get(lue.agregat)
    if not genre or lue.quotient or lue.difference:
        genre = _("calcul")
    if not lue.colonnes_lues or lue.denombrement:
        return f", {genre}"
    sources = ", ".join(sorted(lue.colonnes_lues))
    return ", " + _("{genre} sur {colonnes}").format(genre=genre, colonnes=sources)


def _portee(obtenu: Obtenu) -> str:
    if plan := obtenu.calcul and obtenu.calcul.plan:
        filtres = ", ".join(dire_la_portee(plan.connaissance, plan.demande.avec(periodes=[])))
        dits = _("Filtres : {filtres}.").format(filtres=filtres) if filtres else ""
        return " ".join(filter(None, (*expliquer(plan), dits)))
    execution = obtenu.execution
    arbre, _portees = decomposer(execution.requete, execution.dialecte)
    conditions = dict.fromkeys(
        clause.this.sql(execution.dialecte, comments=False)
        for clause in arbre.find_all(exp.Where, exp.Having)
    )
    if not conditions:
        # A join or a CASE may still leave rows out.
        return _("La requête n'a pas de clause WHERE.")
    filtres = _(" ; ").join(conditions)
    coupes = filtres[:_SIGNES_DES_CONDITIONS] + "…" * (len(filtres) > _SIGNES_DES_CONDITIONS)
    return _("Filtres : {filtres}.").format(filtres=coupes)

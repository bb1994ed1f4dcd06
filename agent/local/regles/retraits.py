"""What a follow-up takes away: `enlève le filtre sur le canal`, `plutôt que par région`."""

from agent.indicateurs.demande import Demande
from agent.local.brouillon import Brouillon
from agent.local.phrase import Incompris, Segment


def lire_retraits(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for marque in phrase.libres("pas"):
        # `en unités, pas en euros`
        autre = marque.suivant
        ecartee = (
            autre.est("monnaie", "mesure")
            and not autre.suivant.sens
            and marque.lie("virgule", "et")
        )
        if ecartee and marque.precedent.est("monnaie", "mesure"):
            phrase.fondre(marque, autre, "retrait", "").prendre()
    if not brouillon.suite:
        return
    for marque in phrase.libres("au_lieu"):
        objet = next(
            (s for s in marque.suivants() if not s.est("par", "chaque", "nombre", "top")), Segment()
        )
        if objet.sens:
            if objet.est("axe", "grain", "valeur"):
                brouillon.base = _sans(brouillon, objet, filtre=False) or brouillon.base
            remplace = phrase.fondre(marque, objet, "plutot", "")
            if (
                remplace.suivant.est("par")
                and not remplace.precedent.sens
                and not remplace.suivant.suivant.est("axe", "grain")
            ):
                phrase.effacer(remplace.suivant)
            elif remplace.suivant.est("par"):
                remplace.suivant.suivant.liens = ()
    for marque in phrase.libres("retirer", "supprimer", "sans", "pas"):
        _retirer(brouillon, marque)


def _retirer(brouillon: Brouillon, marque: Segment) -> None:
    phrase, base = brouillon.phrase, brouillon.base
    annonces = ("filtre", "ventiler", "repartition", "par", "tous", "nombre")
    objet = next((s for s in marque.suivants() if not s.est(*annonces)), Segment())
    traverses = [s for s in marque.suivants() if not objet.sens or s.debut < objet.debut]
    dernier = objet.suivant if objet.suivant.est("filtre", "ventiler", "repartition") else objet
    filtre = any(s.est("filtre") for s in (*traverses, dernier))
    if not objet.sens and traverses:
        if filtre and len(base.filtres) > 1 and not any(s.pluriel for s in traverses):
            raise Incompris(marque, *traverses)
        partie = ("filtres" if base.filtres else "periodes") if filtre else "axes"
        nouvelle: Demande | None = base.avec(**{partie: []})
        dernier = traverses[-1]
    elif objet.est("axe") and objet.suivant.est("valeur") and not filtre:
        return
    else:
        if (
            objet.est("valeur")
            and not filtre
            and (marque.est("sans", "pas") or not _filtree(base, objet))
        ):
            return
        par = any(s.est("par", "ventiler", "repartition") for s in (*traverses, dernier))
        nouvelle = _sans(brouillon, objet, filtre=not par)
    if nouvelle is not None:
        brouillon.base = nouvelle
        phrase.fondre(marque, dernier, "retrait", "").prendre()


def _filtree(base: Demande, valeur: Segment) -> bool:
    return any(
        f.axe == valeur.valeur and {*f.valeurs} & {*valeur.choisi.valeurs} for f in base.filtres
    )


def _sans(brouillon: Brouillon, objet: Segment, *, filtre: bool) -> Demande | None:
    """The previous demand without this part; None if it had no such part."""
    base, nom = brouillon.base, objet.valeur
    if objet.est("valeur") and _filtree(base, objet):
        filtres = [
            f.model_copy(update={"valeurs": restantes})
            for f in base.filtres
            if (
                restantes := [v for v in f.valeurs if f.axe != nom or v not in objet.choisi.valeurs]
            )
        ]
        return base.avec(filtres=filtres)
    if objet.est("axe") and filtre and any(f.axe == nom for f in base.filtres):
        return base.avec(filtres=[f for f in base.filtres if f.axe != nom])
    if objet.est("axe", "grain", "frequence") and nom in base.axes:
        return base.avec(axes=[axe for axe in base.axes if axe != nom])
    if objet.est("grain", "date", "la_periode") or (
        objet.est("periode") and [objet.valeur.periode] == base.periodes
    ):
        return base.avec(periodes=[]) if base.periodes else None
    if objet.est("top", "limite"):
        return base.avec(limite=None, limite_par="")
    decomptes = [brouillon.catalogue.decompte(c.table) or "" for c in objet.candidats[:1]]
    mesures = objet.noms("mesure") or decomptes
    restantes = [mesure for mesure in base.mesures if mesure not in mesures]
    return (
        base.avec(mesures=restantes)
        if objet.est("mesure", "axe") and 0 < len(restantes) < len(base.mesures)
        else None
    )

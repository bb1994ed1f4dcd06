"""Reads rankings: `top 5`, `quelle région… le plus`, `du plus élevé au plus faible`."""

from agent.local.brouillon import NOMS, Brouillon, Classement
from agent.local.phrase import COORDINATIONS, Incompris, Segment
from agent.local.regles.homonymes import detacher_la_table
from data.langue import _


def lire_classement(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    marques = _marques(brouillon)
    ordres, tris = phrase.prendre("ordre"), phrase.prendre("trier")
    for tri in tris:
        if tri.precedent.sens and tri.suivant.est("valeur") and not tri.suivant.liens:
            raise Incompris(tri)  # `logements classés F` sorts nothing.
    nombre = _nombre(brouillon, marques, bool(ordres or tris))
    if not (marques or ordres or tris or nombre):
        return
    classement = brouillon.classement = Classement(
        sens=_sens(marques, ordres, limite=bool(nombre)),
        limite=nombre.prendre().valeur if nombre else None,
        extreme=bool(marques),
        critere=_critere(brouillon, [*marques, *tris]),
    )
    determinants = [*filter(None, [nombre]), *phrase.tous("quel"), *marques, *tris]
    if classe := _nom_decrit(brouillon, marques) or _nom_classe(brouillon, determinants, marques):
        classe.prendre("classe")
    # `le meilleur produit` is one; `le classement des produits` is all of them.
    designe = [m for m in marques if m.est("superlatif") or m.valeur == "tete"]
    if designe and not nombre and not ordres:
        seul = (
            (not classe.pluriel or classe.est("frequence"))
            if classe
            else _seul(brouillon, designe[0])
        )
        classement.limite = 1 if seul else None


def _sens(marques: list[Segment], ordres: list[Segment], *, limite: bool) -> str:
    superlatifs = [marque.valeur for marque in marques if marque.est("superlatif")]
    dits = [*(ordre.valeur for ordre in ordres), *superlatifs]
    # `top 5 par ordre croissant` could keep either end.
    tous = dits + ["desc"] * (limite and bool(marques) and not superlatifs)
    if len({sens in ("desc", "meilleur") for sens in tous}) > 1:
        raise Incompris(*marques, *ordres)
    return str(dits[0]) if dits else "desc" * bool(marques)


def _seul(brouillon: Brouillon, marque: Segment) -> bool:
    """With no noun: `et la pire ?`, `lequel vend le plus ?`."""
    phrase = brouillon.phrase
    if not marque.est("superlatif") or (phrase.tous("par", "chaque") and not brouillon.suite):
        return False
    pluriel = marque.lie("pluriel") or marque.texte.lower().startswith("les ")
    return not (
        pluriel
        or any(quel.pluriel for quel in phrase.tous("quel"))
        or ("pluriel" in phrase.liens[-2:] and marque is phrase.segments[-1])
    )


def _marques(brouillon: Brouillon) -> list[Segment]:
    phrase = brouillon.phrase
    for segment in phrase.libres("plus", "moins"):
        # `5 produits plus vendus`, `les plus chers`
        if (
            segment.suivant.est("verbe")
            and segment.suivant.accole
            and segment.precedent.est("entier", "axe", "valeur")
            and not segment.lie("neutre")
            and not segment.suivant.suivant.lie("que")
        ):
            segment.valeur, segment.sens = "desc" if segment.est("plus") else "asc", "superlatif"
    for segment in phrase.libres("fonction"):
        nomme = any(brouillon.tete(quel).est(*NOMS) for quel in phrase.tous("quel"))
        if segment.valeur in ("min", "max") and nomme:
            segment.sens, segment.valeur = (
                "superlatif",
                "desc" if segment.valeur == "max" else "asc",
            )
            segment.role = "quantite"
    for segment in phrase.libres("ordinal", "dernier"):
        if segment.est("dernier") or segment.valeur == 1:
            _lire_rang(brouillon, segment)
    return phrase.prendre("top", "superlatif")


def _lire_rang(brouillon: Brouillon, segment: Segment) -> None:
    """`les 3 premières régions` ranks; `la première commande` is a matter of dates."""
    nom, catalogue = brouillon.tete(segment), brouillon.catalogue
    if not nom.sens and segment.lie("article") and brouillon.est_entite(segment.precedent):
        nom = segment.precedent  # `la commande la plus récente`
    axe = brouillon.axe(nom)
    nombre = segment.precedent.est("entier") or segment.suivant.est("entier")
    if nom.est("grain", "mesure", "frequence") or (
        not axe and not (brouillon.suite or brouillon.phrase.tous("quel"))
    ):
        return
    dates = [
        n
        for n, a in catalogue.axes.items()
        if axe and axe.entite and a.temporel and a.table == axe.table
    ]
    mesures = brouillon.phrase.tous("mesure", "nombre", "verbe")
    selon = any(m.debut > nom.debut and (m.lie("en") or m.precedent.est("par")) for m in mesures)
    if dates and not selon:
        relative = segment.lie("possessif") or brouillon.phrase.tous("combien")
        if (
            mesures
            or relative
            or (nom.pluriel and not nombre)
            or (len(dates) > 1 and not brouillon.date)
        ):
            return
        brouillon.date = brouillon.date or dates[0]
        segment.role = "chronologie"
        brouillon.phrase.remarques.append(_("Les lignes d'une même date ne sont pas départagées."))
        for date in brouillon.phrase.libres("grain"):  # `la date de la dernière commande`
            date.pris = date.valeur == "jour" and not date.precedent.est("par", "chaque")
        segment.sens, segment.valeur = "superlatif", "desc" if segment.est("dernier") else "asc"
    elif selon or not nom.suivant.est("verbe"):  # `le dernier produit vendu` is a date too.
        segment.sens, segment.valeur = "superlatif", "asc" if segment.est("dernier") else "desc"
        segment.role = segment.role or "rang"


def _nombre(brouillon: Brouillon, marques: list[Segment], trie: bool) -> Segment | None:
    for nombre in brouillon.phrase.libres("entier"):
        if not 0 < nombre.valeur <= 5000 or (
            nombre.suivant.est("pourcent", "monnaie") and nombre.suivant.accole
        ):
            continue
        voisin = (nombre.precedent in marques and nombre.accole) or nombre.suivant in marques
        nom = brouillon.tete(nombre)
        if voisin or ((marques or trie) and nom.est("axe", "grain", "valeur")):
            return nombre
        if brouillon.base.limite and not nom.est("grain") and nombre.valeur < 1000:
            return nombre
    return None


def _critere(brouillon: Brouillon, marques: list[Segment]) -> Segment | None:
    """The measure, noun or verb by which to rank."""
    superlatifs = [marque for marque in marques if marque.est("superlatif")]
    voisins = [s for marque in superlatifs for s in (marque.suivant, marque.precedent)]
    possibles = (
        *(_objet(brouillon, marque) for marque in marques),
        _selon(brouillon, marques[0]) if marques else None,
        *(voisin for voisin in voisins if voisin.est("verbe", "mesure")),
    )
    return next(filter(None, possibles), None)


def _objet(brouillon: Brouillon, marque: Segment) -> Segment | None:
    """What a superlative is said of: `le plus de commandes`, `le plus vendu`, `le plus gros CA`."""
    phrase, objet, verbe = brouillon.phrase, marque.suivant, marque.precedent
    statut = (
        verbe.est("valeur")
        and verbe.precedent.est("axe")
        and brouillon.filtre_d_office(verbe.valeur)
    )
    if (
        statut
        and marque.role == "quantite"
        and not (objet.lie("de") or phrase.tous("mesure", "verbe") or objet.est("axe", "nombre"))
    ):
        return verbe.prendre("participe")  # `quelle région annule le moins`
    if objet.lie(*COORDINATIONS):
        return None
    if objet.est("verbe", "tendance") and not phrase.tous("mesure"):
        return objet
    if not marque.est("superlatif"):
        return None
    nom = brouillon.tete(objet if objet.est("nombre") else marque)
    quantifie = marque.role == "quantite"
    nomme_avant = any(s.est("axe", "grain") for s in marque.precedents())
    statut = objet.est("valeur") and not objet.liens and brouillon.filtre_d_office(objet.valeur)
    if quantifie and statut and (nom is objet or not nomme_avant) and not phrase.tous("mesure"):
        return objet.prendre("participe")  # `le produit le plus retourné`
    partitif = quantifie and (
        phrase.langue == "en" or (objet.lie("de") and not objet.lie("article"))
    )
    if nom.est("axe", "valeur") and (partitif or objet.est("nombre")) and not objet.est("verbe"):
        return nom.prendre("compte")
    return nom if nom.est("mesure") else None


def _selon(brouillon: Brouillon, marque: Segment) -> Segment | None:
    """`… par nombre de commandes`, `… en CA`, `… by orders`."""
    for segment in marque.suivants():
        if not (
            segment.precedent.libre("par") or (segment.lie("en") and not segment.lie("article"))
        ):
            continue
        if marque.precedent.est("meme") and segment.est("axe"):  # `same ranking for products`
            continue
        nom = brouillon.tete(segment) if segment.est("nombre") else segment
        compte = segment.est("nombre") or (
            brouillon.est_entite(nom) and nom.pluriel and not nom.lie("article")
        )
        if nom.est("mesure") or (compte and nom.libre("axe", "valeur")):
            if segment.precedent.est("par"):
                segment.precedent.prendre()
            return nom if nom.est("mesure") else nom.prendre("compte")
    return None


def _nom_decrit(brouillon: Brouillon, marques: list[Segment]) -> Segment | None:
    """`la catégorie du produit le plus vendu` ranks products, and shows the winner's category."""
    for nom in list(marques[0].precedents()) if marques else ():
        detacher_la_table(brouillon, nom)
    for nom in marques[0].precedents() if marques else ():
        attribut = nom.precedent
        complement = nom.lie("de") and nom.lie("article") and not nom.pluriel
        if not (nom.libre("axe") and attribut.libre("axe") and complement):
            continue
        demande = attribut.precedent.est("quel") and not attribut.liens
        if demande or attribut.precedent.est("par", "chaque") or attribut.pluriel:
            continue
        if not brouillon.est_entite(nom) or not brouillon.unique(
            nom.choisi.table, attribut.choisi.table
        ):
            raise Incompris(attribut, nom)
        attribut.prendre("liste")
        return nom
    return None


def _nom_classe(
    brouillon: Brouillon, determinants: list[Segment], marques: list[Segment]
) -> Segment | None:
    """What is ranked: the noun of `quel` or `top 5`, or else one before the superlative."""
    phrase = brouillon.phrase
    tetes = [nom for nom in map(brouillon.tete, determinants) if _classable(brouillon, nom)]
    noms = list(dict.fromkeys(nom for nom in tetes if not nom.est("valeur")))
    avant = [
        s
        for m in marques[:1]
        for s in m.precedents()
        if _classable(brouillon, s) and not s.lie("parmi")
    ][::-1]
    autres = [
        s
        for s in avant
        if s.est("axe", "grain")
        and s not in noms
        and not s.lie("en")
        and not s.suivant.est("valeur")
    ]
    # `le client qui a la plus grosse commande` ranks one thing by another.
    if len(noms) > 1 or (
        noms and autres and noms[0] not in avant and marques[0].lie("qui", "avec")
    ):
        raise Incompris(*marques, noms[-1])
    qualifies = [m.precedent for m in marques if m.est("superlatif") and m.precedent in autres]
    if noms and qualifies and not qualifies[0].pluriel:
        raise Incompris(*marques, qualifies[0])
    # In `commandes par ville, top 3`, the cities are ranked.
    groupee = any(s.suivant.est(*NOMS) for s in phrase.libres("par")) and not phrase.tous("chaque")
    if groupee and not any(m.est("superlatif") and m.precedent in avant for m in marques):
        avant = []
    avant = [s for s in avant if not s.est("valeur") or s.lie("article") or not s.precedent.sens]
    return next(iter([*noms, *tetes, *sorted(avant, key=lambda s: s.est("valeur"))]), None)


def _classable(brouillon: Brouillon, nom: Segment) -> bool:
    if nom.est("valeur"):
        return bool(nom.choisi.table) and not (
            nom.role or nom.lie("a", "en") or _en_liste(brouillon, nom)
        )
    return nom.libre(*NOMS) and not nom.precedent.est("par", "chaque", "nombre", "combien")


def _en_liste(brouillon: Brouillon, valeur: Segment) -> bool:
    return any(
        valeur in g.segments and (len(g.segments) > 1 or g.exclure) for g in brouillon.groupes
    )

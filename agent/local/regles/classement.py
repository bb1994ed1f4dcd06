"""Reads rankings: `top 5`, `quelle région… le plus`, `du plus élevé au plus faible`."""

from agent.local.brouillon import NOMS, Brouillon, Classement
from agent.local.phrase import COORDINATIONS, Incompris, Segment

_PARTITIFS = ("most", "fewest", "least")


def lire_classement(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    marques = _marques(brouillon)
    ordres, tris = phrase.prendre("ordre"), phrase.prendre("trier")
    nombre = _nombre(brouillon, marques, bool(ordres or tris))
    if not (marques or ordres or tris or nombre):
        return
    classement = brouillon.classement = Classement(extreme=bool(marques))
    classement.limite = nombre.prendre().valeur if nombre else None
    sens = {m.valeur for m in marques if m.est("superlatif")} or {"meilleur" if m.texte.lower() != "top" else "desc" for m in marques if m.est("top")}
    descendants = {s in ("desc", "meilleur") for s in (*sens, *(o.valeur for o in ordres))}
    # `top 5 par ordre croissant` could keep either end.
    if len(descendants) > 1 and (nombre or not ordres or not marques[0].est("top")):
        raise Incompris(*marques, *ordres)
    classement.sens = ordres[0].valeur if ordres else min(sens, default="")
    if all(marque.est("top") for marque in marques) and not ordres:
        classement.sens = "desc" if marques else ""
    classement.critere = _critere(brouillon, [*marques, *tris])
    classe = _nom_classe(brouillon, [*([nombre] if nombre else []), *phrase.tous("quel"), *marques, *tris], marques)
    if classe:
        classe.prendre("classe")
    designe = [m for m in marques if m.est("superlatif") or m.texte.lower() in ("top", "principal", "principale")]
    if designe and not nombre and not ordres:
        singulier = not classe.pluriel if classe else _seul(brouillon, designe[0])
        classement.limite = 1 if singulier or (classe and classe.est("frequence")) else None


def _seul(brouillon: Brouillon, marque: Segment) -> bool:
    """With no noun: `et la pire ?`, `lequel vend le plus ?`."""
    quels = brouillon.phrase.tous("quel")
    if brouillon.phrase.tous("par", "chaque") and not brouillon.suite:
        return False
    return marque.est("superlatif") and not any(s.pluriel or s.lie("pluriel") or s.texte.lower().startswith("les") for s in (*quels, marque) if not s.texte.lower().endswith(("plus", "moins", "gros", "bas", "mieux")) or s.texte.lower().startswith("les")) and "pluriel" not in marque.suivant.liens


def _marques(brouillon: Brouillon) -> list[Segment]:
    phrase = brouillon.phrase
    for segment in phrase.libres("plus", "moins"):
        # `5 produits plus vendus`, `les plus chers`
        if segment.suivant.est("verbe") and segment.suivant.accole and segment.precedent.est("entier", "axe", "valeur") and not segment.lie("neutre"):
            segment.sens, segment.valeur = "superlatif", "desc" if segment.est("plus") else "asc"
    for segment in phrase.libres("fonction"):
        nomme = any(brouillon.tete(quel).est(*NOMS) for quel in phrase.tous("quel"))
        if segment.valeur in ("min", "max") and nomme:
            segment.sens, segment.valeur = "superlatif", "desc" if segment.valeur == "max" else "asc"
    for segment in phrase.libres("ordinal", "dernier"):
        if segment.est("dernier") or segment.valeur == 1:
            _lire_rang(brouillon, segment)
    return phrase.prendre("top", "superlatif")


def _lire_rang(brouillon: Brouillon, segment: Segment) -> None:
    """`les 3 premières régions` ranks; `la première commande` is a matter of dates."""
    nom, catalogue = brouillon.tete(segment), brouillon.connaissance.catalogue
    axe = brouillon.axe(nom)
    nombre = segment.precedent.est("entier") or segment.suivant.est("entier")
    if nom.est("grain", "mesure", "frequence") or (not axe and not (brouillon.suite or brouillon.phrase.tous("quel"))):
        return
    dates = [n for n, a in catalogue.axes.items() if axe and axe.entite and a.temporel and a.table == axe.table]
    mesures = brouillon.phrase.tous("mesure", "nombre", "verbe")
    selon = any(m.debut > nom.debut and (m.lie("en") or m.precedent.est("par")) for m in mesures)
    if dates and not selon:
        if mesures or not nombre or (len(dates) > 1 and not brouillon.date):
            return
        brouillon.date = brouillon.date or dates[0]
        nom.role = "chronologie"
        segment.role = "chronologie"
        segment.sens, segment.valeur = "superlatif", "desc" if segment.est("dernier") else "asc"
    else:
        segment.sens, segment.valeur = "superlatif", "asc" if segment.est("dernier") else "desc"


def _nombre(brouillon: Brouillon, marques: list[Segment], trie: bool) -> Segment | None:
    for nombre in brouillon.phrase.libres("entier"):
        if not 0 < nombre.valeur <= 5000 or (nombre.suivant.est("pourcent", "monnaie") and nombre.suivant.accole):
            continue
        voisin = nombre.precedent in marques and nombre.accole or nombre.suivant in marques
        nom = brouillon.tete(nombre)
        if voisin or ((marques or trie) and nom.est("axe", "grain", "valeur")):
            return nombre
        if brouillon.base.limite and not nom.est("grain") and nombre.valeur < 1000:
            return nombre
    return None


def _critere(brouillon: Brouillon, marques: list[Segment]) -> Segment | None:
    """The measure, noun or verb by which to rank."""
    phrase = brouillon.phrase
    for marque in marques:
        objet = marque.suivant
        if objet.est("verbe", "tendance") and not objet.lie(*COORDINATIONS) and not phrase.tous("mesure"):
            return objet
        if not marque.est("superlatif"):
            continue
        partitif = marque.texte.lower() in _PARTITIFS or (objet.lie("de") and not objet.lie("article") and marque.texte.lower().endswith(("plus", "moins", "max", "maximum")))
        nom = brouillon.tete(objet if objet.est("nombre") else marque)
        if nom.est("axe", "valeur") and (partitif or objet.est("nombre")) and not objet.est("verbe"):
            return nom.prendre("compte")
        if nom.est("mesure") and not objet.lie(*COORDINATIONS):
            return nom
    debut = marques[0].debut if marques else 0
    for segment in phrase.segments:
        selon = segment.precedent.libre("par") or (segment.lie("en") and not segment.lie("article"))
        nom = brouillon.tete(segment) if segment.est("nombre") else segment
        compte = segment.est("nombre") or (brouillon.est_entite(nom) and nom.pluriel and not nom.lie("article"))
        if selon and segment.debut > debut and (nom.est("mesure") or (compte and nom.sens and not nom.pris)):
            if segment.precedent.est("par"):
                segment.precedent.prendre()
            return nom if nom.est("mesure") else nom.prendre("compte")
    voisins = [s for m in marques if m.est("superlatif") for s in (m.suivant, m.precedent)]
    return next((s for s in voisins if s.est("verbe", "mesure")), None)


def _nom_classe(brouillon: Brouillon, determinants: list[Segment], marques: list[Segment]) -> Segment | None:
    def possible(nom: Segment) -> bool:
        if nom.est("valeur"):
            return not nom.role and bool(nom.choisi.table) and not nom.lie("a", "en") and not _en_liste(brouillon, nom)
        return nom.libre(*NOMS) and not nom.precedent.est("par", "chaque", "nombre", "combien")

    tetes = [nom for nom in map(brouillon.tete, determinants) if possible(nom)]
    noms = [nom for nom in tetes if not nom.est("valeur")]
    fin = marques[0].debut if marques else 0
    avant = [s for s in brouillon.phrase.segments if s.debut < fin and possible(s) and not s.lie("parmi")]
    annonces = [s for s in avant if s.est("axe", "grain") and not s.lie("en") and s not in noms and not s.suivant.est("valeur")]
    # `le client qui a la plus grosse commande` ranks one thing by another.
    if len({*noms}) > 1 or (noms and annonces and noms[0].debut > fin and not noms[0].lie("de") and marques[0].lie("qui", "avec")):
        raise Incompris(*marques, noms[-1])
    groupes = any(s.suivant.est(*NOMS) for s in brouillon.phrase.libres("par"))
    precedents = [] if groupes and not any(m.est("superlatif") and m.precedent in avant for m in marques) and not brouillon.phrase.tous("chaque") else avant
    candidats = [*noms, *tetes, *(s for s in precedents if not s.est("valeur")), *(s for s in precedents if s.lie("article") or not s.precedent.sens)]
    return next(iter(candidats), None)


def _en_liste(brouillon: Brouillon, valeur: Segment) -> bool:
    return any(valeur in g.segments and (len(g.segments) > 1 or g.exclure) for g in brouillon.groupes)

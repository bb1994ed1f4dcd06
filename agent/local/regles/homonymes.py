"""Chooses among the things that one phrase may name, by the tables that the question is about."""

from agent.local.brouillon import Brouillon
from agent.local.phrase import Candidat, Segment, equivoque
from agent.local.vocabulaire import vocabulaire
from data.catalogue import glossaire
from data.catalogue.mots import ARTICLES, cle_de, mots_de
from data.langue import LANGUES, _

_MOTS_DE_CALCUL = (
    "total",
    "nombre",
    "part",
    "taux",
    "pourcent",
    "ecart",
    "variation",
    "evolution",
    "tendance",
    "cumul",
    "fonction",
    "repartition",
    "top",
    "monnaie",
    "futur",
    "identifiant",
)


def lever_homonymies(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    _rendre_aux_colonnes(brouillon)
    nommes = phrase.tous("mesure", "axe", "date", "valeur")
    # Measures first: the others are looked for around them.
    for segment in sorted(nommes, key=lambda s: not s.est("mesure")):
        rivaux = _rivaux(brouillon, segment)
        if len(rivaux) < 2:
            continue
        surs = [
            s
            for s in nommes
            if s is not segment and (s.role == "choisi" or len(_rivaux(brouillon, s)) < 2)
        ]
        notes = {c: _note(brouillon, segment, c, surs) for c in rivaux}
        meilleurs = [c for c in rivaux if notes[c] == min(notes.values())]
        meilleurs = _sans_les_codes(brouillon, segment, meilleurs)
        if len(meilleurs) > 1:
            raise equivoque(
                phrase, segment, [_preciser(brouillon, segment, c) for c in meilleurs[:6]]
            )
        segment.candidats = meilleurs
        segment.choisir(meilleurs[0])
        segment.role = "choisi"
    for segment in nommes:
        segment.role = ""


def _sans_les_codes(
    brouillon: Brouillon, segment: Segment, candidats: list[Candidat]
) -> list[Candidat]:
    """Between `nomClient` and `idClient`, `client` is the name."""
    axes = brouillon.catalogue.axes
    if len(candidats) < 2 or any(candidat.sens != "axe" for candidat in candidats):
        return candidats
    noms = [c for c in candidats if glossaire.contient(axes[c.nom].colonne, "libelles")]
    if len(noms) != 1 or any(c.table != noms[0].table for c in candidats):
        return candidats
    remarque = _("« {ecrit} » a été lu « {lu} ».")
    brouillon.phrase.remarques.append(
        remarque.format(ecrit=segment.texte, lu=axes[noms[0].nom].libelle)
    )
    return noms


def _rendre_aux_colonnes(brouillon: Brouillon) -> None:
    """A column may be called `Total`, `Mois` or `Évolution`."""
    phrase, catalogue = brouillon.phrase, brouillon.catalogue
    for segment in phrase.tous("frequence"):
        if _dans_le_nom_d_une_mesure(brouillon, segment):
            phrase.effacer(segment)
    for segment in phrase.tous("grain", "fois"):
        if segment.noms("mesure") and _est_une_unite(segment):
            segment.candidats = [c for c in segment.candidats if c.sens == "mesure"]
            segment.choisir(segment.choisi)
    for segment in reversed(phrase.segments):
        candidat = next((c for c in segment.candidats if not c.vague), None)
        if candidat is None or candidat.sens == segment.sens:
            continue
        if segment.est("grain") and candidat.sens == "axe":
            datee = any(
                a.type in ("date", "horodatage") and a.table == candidat.table
                for a in catalogue.axes.values()
            )
            if not datee:
                segment.choisir(candidat)
        elif segment.est(*_MOTS_DE_CALCUL) and candidat.sens == "mesure":
            mesures = [s for s in phrase.tous("mesure", "nombre", "combien") if s is not segment]
            annonce = segment.precedent.est("par", "fonction", "superlatif")
            if not mesures or (annonce and not segment.suivant.est("mesure", "nombre")):
                segment.choisir(candidat)


def _dans_le_nom_d_une_mesure(brouillon: Brouillon, frequence: Segment) -> bool:
    """With a column `Salaire brut mensuel`, `monthly salary` asks for no series."""
    voisins = [s for s in (frequence.precedent, frequence.suivant) if s.est("mesure")]
    libelles = [brouillon.catalogue.mesures[n].libelle for s in voisins for n in s.noms("mesure")]
    return any(
        vocabulaire(langue).sens.get((mot,)) == ("frequence", frequence.valeur)
        for libelle in libelles
        for mot in mots_de(str(libelle))
        for langue in LANGUES
    )


def _est_une_unite(segment: Segment) -> bool:
    """With a column in days: `plus de 5 jours`, `transit time`."""
    avant = segment.precedent
    if avant.est("entier"):
        return avant.precedent.est("comparateur", "plus", "moins") or segment.suivant.est(
            "borne_incluse"
        )
    compose = avant.est("mesure") and avant.valeur in segment.noms("mesure") and not segment.liens
    return compose or (segment.est("fois") and avant.est("fonction"))


def _rivaux(brouillon: Brouillon, segment: Segment) -> list[Candidat]:
    premier = segment.choisi
    # The order of a written catalogue settles its vague words.
    if premier.vague and premier.sens == "mesure" and not brouillon.mesure(premier.nom).argument:
        return [premier]
    return [
        c
        for c in segment.candidats
        if c.vague == premier.vague and c.sens in ("mesure", "axe", "date", "valeur")
    ]


def _note(
    brouillon: Brouillon, segment: Segment, candidat: Candidat, surs: list[Segment]
) -> tuple[int, ...]:
    """Lower is better."""
    distance, catalogue = brouillon.connaissance.graphe.distance, brouillon.catalogue
    voisins = (segment.precedent, segment.suivant)
    accoles = [
        v
        for v, liens in zip(voisins, (segment.liens, segment.suivant.liens), strict=True)
        if not liens
    ]
    annonce = candidat.sens == "valeur" and any(candidat.nom in v.noms("axe") for v in accoles)
    # In `how many albums does X have`, X is no album.
    comptee = any(
        candidat.nom in s.noms("axe") and s.precedent.est("nombre", "combien") for s in surs
    )
    en_liste = candidat.sens == "valeur" and any(candidat.nom in v.noms("valeur") for v in voisins)
    sujets = [s.choisi.table for s in surs if s.est("mesure")]
    sujets = sujets or [s.choisi.table for s in surs if brouillon.est_entite(s)][:1]
    sujets = sujets or [brouillon.mesure(nom).definition.table for nom in brouillon.base.mesures]
    if candidat.sens == "mesure":
        ecart = sum(distance(candidat.table, s.choisi.table) for s in surs)
        ecart += sum(distance(candidat.table, table) for table in sujets)
    else:
        ecart = sum(distance(table, candidat.table) for table in sujets)
    groupe = segment.precedent.est("par", "chaque", "quel", "liste", "top", "entier", "superlatif")
    axe = catalogue.axes.get(candidat.nom) if candidat.sens == "axe" else None
    # A table and its own column may share a name: one counts rows, and groups by the column.
    nommee = axe and axe.entite and axe.colonne and not glossaire.est_un_code(axe.colonne)
    inapte = bool(axe and axe.entite) == bool(groupe and not nommee)
    deja = candidat.nom in (*brouillon.base.axes, *(f.axe for f in brouillon.base.filtres))
    return (not annonce, comptee, not en_liste, not deja, candidat.sens == "valeur", inapte, ecart)


def _preciser(brouillon: Brouillon, segment: Segment, candidat: Candidat) -> str:
    catalogue = brouillon.catalogue
    terme = (catalogue.mesures if candidat.sens == "mesure" else catalogue.axes)[candidat.nom]
    libelle, entite = str(terme.libelle), catalogue.entite(candidat.table)
    homonymes = [
        t
        for t in (*catalogue.mesures.values(), *catalogue.axes.values())
        if str(t.libelle) == libelle
    ]
    if len(homonymes) > 1 and entite:
        libelle = f"{catalogue.axes[entite].libelle} {libelle.lower()}"
    return f"{libelle} {segment.texte}" if candidat.sens == "valeur" else libelle


def detacher_la_table(brouillon: Brouillon, nom: Segment) -> None:
    """`ville du client` may be one axis's name; before a superlative or a key, it is two nouns."""
    if not nom.libre("axe", "mesure", "date") or brouillon.est_entite(nom):
        return
    mots, table = mots_de(nom.texte), table_citee(brouillon, nom)
    seule = len(mots) > 2 and mots[-2] in ARTICLES and not nom.pluriel
    if table and seule and not nom.precedent.est("par", "chaque"):
        entite = brouillon.catalogue.entite(table) or ""
        lieu, candidats = (nom.fin - len(mots[-1]), nom.fin), [Candidat("axe", entite, table)]
        brouillon.phrase.inserer(
            nom, Segment("axe", entite, mots[-1], *lieu, ("de", "article"), candidats)
        )


def table_citee(brouillon: Brouillon, nom: Segment) -> str:
    """The table whose rows end a name: `montant moyen des commandes`."""
    *debut, dernier = cle_de(nom.texte) or ("",)
    for axe in brouillon.catalogue.axes.values():
        if debut and axe.entite and (dernier,) in (cle_de(axe.libelle.fr), cle_de(axe.libelle.en)):
            return axe.table
    return ""

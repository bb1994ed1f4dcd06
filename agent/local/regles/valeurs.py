"""Gathers the values of each axis, and reads whether they are wanted, excluded or added."""

from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import COORDINATIONS, Doute, Incompris, Segment
from data.catalogue.mots import cle_de
from data.formats import formater_liste
from data.langue import _

_NEGATIONS = ("sauf", "sans", "pas", "jamais", "retirer", "supprimer")


def lire_valeurs(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    valeurs = phrase.tous("valeur")
    for segment in valeurs:
        _prendre_l_annonce(brouillon, segment)
    for segment in valeurs:
        _ranger(brouillon, segment)
        _noter_l_orthographe(brouillon, segment)
    for groupe in brouillon.groupes:
        apres = groupe.segments[-1].suivant
        apres = apres.suivant if apres.role == "valeur" or brouillon.est_entite(apres) else apres
        if apres.libre("ecarte") or (apres.libre("sauf") and not apres.suivant.est("valeur", "axe", "periode")):
            groupe.exclure = bool(apres.prendre())
        elif apres.libre("aussi") and not apres.suivant.est("valeur", "mesure", "par") and not groupe.exclure:
            groupe.en_plus = bool(apres.prendre())


def _prendre_l_annonce(brouillon: Brouillon, valeur: Segment) -> None:
    """In `la catégorie Vélos` and `the web channel`, the noun only announces the value."""
    axes = brouillon.connaissance.catalogue.axes
    for nom in (valeur.precedent, valeur.suivant):
        if not nom.libre("axe") or nom.valeur != valeur.valeur:
            continue
        if nom is valeur.suivant and nom.liens:
            continue
        groupe = nom.precedent.est("par", "chaque", "quel") and not nom.lie("article")
        if not groupe and not (axes[nom.valeur].entite and nom.pluriel and nom.precedent.est("nombre", "combien")):
            nom.prendre("valeur")


def _marque(brouillon: Brouillon, valeur: Segment) -> Segment:
    """The word that governs a value, past the nouns and verbs that lead to it."""
    for avant in valeur.precedents():
        if avant.est("aussi") and avant.precedent.libre("aussi"):
            avant.precedent.prendre()
        support = avant.role == "valeur" or (avant.libre("axe") and brouillon.est_entite(avant) and not avant.precedent.est("par", "chaque"))
        if not (support or avant.est("verbe", "tous", "filtre")):
            return avant
    return Segment()


def _ranger(brouillon: Brouillon, segment: Segment) -> None:
    marque = _marque(brouillon, segment)
    liens = {lien for s in (segment, *segment.precedents()) if s.debut > marque.debut for lien in s.liens}
    groupe = Groupe(segment.valeur, list(segment.choisi.valeurs), [segment.prendre()])
    dernier = brouillon.groupes[-1] if brouillon.groupes else None
    barre = marque.texte == "/" and marque.precedent.est("valeur")
    if marque.libre(*_NEGATIONS):
        groupe.exclure = bool(marque.prendre())
        if marque.precedent.libre("pas", "jamais", "sauf", "sans"):
            raise Incompris(marque.precedent, marque)
    elif marque.libre("aussi") and not (marque.precedent.est("valeur") and segment.lie("en", "a", "de")):
        groupe.en_plus = bool(marque.prendre())
    elif dernier and (marque is dernier.segments[-1] or marque.precedent is dernier.segments[-1] or marque.precedent.precedent is dernier.segments[-1] and marque.precedent.est("axe")):
        opposee = marque.est("contre") or barre
        if opposee or marque.est("valeur") or (marque.est("par") and marque.lie(*COORDINATIONS)):
            _enchainer(dernier, groupe, marque, liens | ({"contre"} if opposee else set()))
            if opposee or marque.est("par"):
                marque.prendre()
    meme = next((g for g in brouillon.groupes if (g.axe, g.exclure) == (groupe.axe, groupe.exclure)), None)
    if meme is None:
        brouillon.groupes.append(groupe)
        return
    juxtaposees = not groupe.exclure and not groupe.opposees and not liens & {*COORDINATIONS, "avec", "a"}
    if juxtaposees and not {*groupe.valeurs} <= {*meme.valeurs} and not (marque.est("valeur") and not liens) and not brouillon.phrase.tous("contre"):
        raise Incompris(meme.segments[-1], segment)
    if marque.est("valeur") and not liens and {*groupe.valeurs} < {*meme.valeurs}:
        meme.valeurs.clear()
    meme.valeurs += groupe.valeurs
    meme.segments.append(segment)
    meme.opposees |= groupe.opposees


def _enchainer(dernier: Groupe, groupe: Groupe, marque: Segment, liens: set[str]) -> None:
    """A value that follows another shares its fate, if they form a list."""
    segment, precedent = groupe.segments[0], dernier.segments[-1]
    if groupe.axe == dernier.axe:
        groupe.exclure, groupe.en_plus = dernier.exclure, dernier.en_plus
        groupe.opposees = "contre" in liens
    elif dernier.exclure and liens & {"et", "ou"} and not liens & {"en", "a", "pivot"}:
        groupe.exclure = True
    elif dernier.exclure and not liens and not precedent.precedent.est("pas"):
        # `hors commandes web annulées` excludes a combination, which a filter cannot say.
        raise Incompris(precedent, segment)
    elif not dernier.exclure and (liens & {"ou", "contre"} or ("et" in liens and segment.choisi.table == precedent.choisi.table and not liens & {"qui", "pivot"} and marque.est("valeur"))):
        raise Incompris(
            precedent,
            segment,
            message=_("« {a} » et « {b} » ne sont pas sur le même axe : posez une question pour chacun.").format(a=precedent.texte, b=segment.texte),
        )


def _noter_l_orthographe(brouillon: Brouillon, segment: Segment) -> None:
    axe, valeurs = brouillon.connaissance.catalogue.axes.get(segment.valeur), segment.choisi.valeurs
    if axe is None or axe.type != "texte":
        return
    if segment.choisi.vague and segment.precedent.est("par") and not segment.lie("article") and len(valeurs) == 1:
        raise Doute(_("« {texte} » peut désigner plusieurs choses.").format(texte=segment.texte), [brouillon.phrase.remplacee(segment, valeurs[0])])
    libelles = [axe.libelle_de(valeur) for valeur in valeurs]
    ecrit = segment.texte.casefold()
    if len(valeurs) > 1 or not (ecrit.startswith(libelles[0].casefold()) or (libelles[0].islower() and cle_de(ecrit) == cle_de(libelles[0]))):
        remarque = _("« {ecrit} » correspond à {valeurs} dans les données.")
        brouillon.phrase.remarques.append(remarque.format(ecrit=segment.texte, valeurs=formater_liste(libelles)))

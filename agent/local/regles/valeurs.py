"""Gathers the values of each axis, and reads whether they are wanted, excluded or added."""

from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import COORDINATIONS, Incompris, Segment, equivoque, incompatibles
from data.catalogue.mots import cle_de
from data.formats import formater_liste
from data.langue import _

_NEGATIONS = ("sauf", "sans", "pas", "jamais", "retirer", "supprimer")


def lire_valeurs(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    valeurs = phrase.tous("valeur")
    for marque in phrase.libres("aussi"):
        if marque.suivant.est("aussi"):  # `en comptant aussi`
            phrase.effacer(marque)
    for segment in valeurs:
        _prendre_l_annonce(brouillon, segment)
    for segment in valeurs:
        _ranger(brouillon, segment)
        _noter_l_orthographe(brouillon, segment)
    for groupe in brouillon.groupes:
        _prendre_le_rappel(brouillon, groupe)
        groupe.en_plus |= _reintegre(brouillon, groupe)
        apres = groupe.segments[-1].suivant
        apres = apres.suivant if apres.role == "valeur" or brouillon.est_entite(apres) else apres
        if apres.libre("ecarte") or (
            apres.libre("sauf") and not apres.suivant.est("valeur", "axe", "periode")
        ):
            groupe.exclure = bool(apres.prendre())
        elif (
            apres.libre("aussi")
            and not apres.suivant.est("valeur", "mesure", "par")
            and not groupe.exclure
        ):
            groupe.en_plus = bool(apres.prendre())


def _reintegre(brouillon: Brouillon, groupe: Groupe) -> bool:
    """A follow-up that opens with `avec` brings back what was left out, by name or by default."""
    phrase, base = brouillon.phrase, brouillon.base
    if not (brouillon.suite and phrase.segments[0].lie("avec")) or groupe.exclure:
        return False
    if not all(s.est("valeur", "axe") for s in phrase.segments):
        return False
    return any(f.exclure and f.axe == groupe.axe for f in base.filtres) or any(
        brouillon.filtre_d_office(groupe.axe, mesure) for mesure in base.mesures
    )


def _prendre_le_rappel(brouillon: Brouillon, groupe: Groupe) -> None:
    """`les casques, les deux modèles` only says again how many values there are."""
    for nombre in brouillon.phrase.libres("entier"):
        nom = nombre.suivant
        anciennes = [v for f in brouillon.base.filtres if f.axe == groupe.axe for v in f.valeurs]
        nombres = (len(groupe.valeurs), len({*groupe.valeurs, *anciennes}))
        meme = nom.libre("axe") and nom.valeur == groupe.axe and nombre.valeur in nombres
        if meme and nombre.lie("article") and not brouillon.phrase.tous("top", "superlatif"):
            groupe.opposees |= nom.suivant.est("separement")
            nombre.prendre()
            nom.prendre("valeur")


def _prendre_l_annonce(brouillon: Brouillon, valeur: Segment) -> None:
    """In `la catégorie Vélos` and `the web channel`, the noun only announces the value."""
    axes = brouillon.catalogue.axes
    avant = valeur.precedent
    # `un statut autre que livrée`
    if avant.est("sauf", "pas") and avant.precedent.lie("un", "possessif", "dont"):
        avant = avant.precedent
    for nom in (avant, valeur.suivant):
        if not nom.libre("axe") or nom.valeur != valeur.valeur:
            continue
        if nom is valeur.suivant and nom.liens:
            continue
        groupe = nom.precedent.est("par", "chaque", "quel") and not nom.lie("article")
        if not groupe and not (
            axes[nom.valeur].entite and nom.pluriel and nom.precedent.est("nombre", "combien")
        ):
            nom.prendre("valeur")


def _marque(brouillon: Brouillon, valeur: Segment) -> Segment:
    """The word that governs a value, past the nouns and verbs that lead to it."""
    for avant in valeur.precedents():
        support = avant.role == "valeur" or (
            avant.libre("axe")
            and brouillon.est_entite(avant)
            and not avant.precedent.est("par", "chaque")
        )
        # `hors ventes par téléphone`
        support |= avant.est("mesure") and avant.choisi.vague and avant.precedent.est(*_NEGATIONS)
        support |= avant.est("par") and avant.precedent.est("mesure", "axe", "verbe", "sauf")
        if not (support or avant.est("verbe", "tous", "filtre")):
            return avant
    return Segment()


def _ranger(brouillon: Brouillon, segment: Segment) -> None:
    marque = _marque(brouillon, segment)
    liens = {lien for s in marque.jusqu_a(segment) for lien in s.liens}
    groupe = Groupe(segment.valeur, list(segment.choisi.valeurs), [segment.prendre()])
    dernier = max(brouillon.groupes, key=lambda g: g.segments[-1].debut, default=None)
    if marque.libre(*_NEGATIONS):
        groupe.exclure = bool(marque.prendre())
        if marque.precedent.libre("pas", "jamais", "sauf", "sans"):
            raise Incompris(marque.precedent, marque)
    elif marque.libre("aussi") and not (
        marque.precedent.est("valeur") and segment.lie("en", "a", "de")
    ):
        groupe.en_plus = bool(marque.prendre())
    elif dernier and marque is dernier.segments[-1]:
        _enchainer(dernier, groupe, liens)
    elif (
        dernier
        and (marque.est("contre", "par") or _meme_compte(marque))
        and _marque(brouillon, marque) is dernier.segments[-1]
    ):
        # `web vs boutique`, `web / boutique`, `par téléphone ou par internet`
        opposee = marque.est("contre", "combien") or marque.texte == "/"
        if opposee or marque.lie(*COORDINATIONS):
            liens |= {"contre"} if opposee else {*marque.liens}
            _enchainer(dernier, groupe, liens)
            marque.prendre()
    _reunir(brouillon, groupe, liens)


def _meme_compte(marque: Segment) -> bool:
    """`combien de clients à Lyon et combien à Paris` counts one thing in two places."""
    nom = marque.suivant
    repete = not nom.est("axe") or any(s.valeur == nom.valeur for s in marque.precedents())
    return marque.est("combien") and marque.lie("et") and repete


def _reunir(brouillon: Brouillon, groupe: Groupe, liens: set[str]) -> None:
    meme = next(
        (g for g in brouillon.groupes if (g.axe, g.exclure) == (groupe.axe, groupe.exclure)), None
    )
    if meme is None:
        brouillon.groupes.append(groupe)
        return
    segment = groupe.segments[0]
    if {*groupe.valeurs} <= {*meme.valeurs}:
        if not liens and segment.precedent is meme.segments[-1]:  # `vélos cargo Cargo Pro`
            meme.valeurs = groupe.valeurs
        return
    en_liste = liens & {*COORDINATIONS, "avec", "a", "contre"} or (
        segment.precedent is meme.segments[-1] and not liens
    )
    if not (en_liste or groupe.exclure or groupe.en_plus or brouillon.phrase.tous("contre")):
        raise incompatibles(meme.segments[-1], segment)
    meme.valeurs += groupe.valeurs
    meme.segments.append(segment)
    meme.opposees |= groupe.opposees


def _enchainer(dernier: Groupe, groupe: Groupe, liens: set[str]) -> None:
    """A value that follows another shares its fate, if they form a list."""
    segment, precedent = groupe.segments[0], dernier.segments[-1]
    meme_table = segment.choisi.table == precedent.choisi.table
    if groupe.axe == dernier.axe:
        if precedent.precedent.est("pas") and not liens & {"et", "ou"}:
            return  # `pas les pros, les particuliers`
        groupe.exclure, groupe.en_plus = dernier.exclure, dernier.en_plus
        groupe.opposees = "contre" in liens
    elif dernier.exclure and liens & {"et", "ou"} and not liens & {"en", "a", "pivot"}:
        groupe.exclure = True
    elif dernier.exclure:
        # `hors commandes web annulées` excludes a combination, which a filter cannot say.
        decrite = precedent.suivant.est("verbe") or (
            precedent.lie("pluriel", "reprise") and not precedent.lie("article")
        )
        liee = not liens or (decrite and not liens & {"virgule", "pivot"})
        if liee and not precedent.precedent.est("pas"):
            raise incompatibles(precedent, segment)
    elif liens & {"ou", "contre"} or (
        "et" in liens and meme_table and not liens & {"qui", "pivot"}
    ):
        message = _(
            "« {a} » et « {b} » ne sont pas sur le même axe : posez une question pour chacun."
        )
        raise Incompris(
            precedent, segment, message=message.format(a=precedent.texte, b=segment.texte)
        )


def _noter_l_orthographe(brouillon: Brouillon, segment: Segment) -> None:
    axe, valeurs = brouillon.catalogue.axes.get(segment.valeur), segment.choisi.valeurs
    if axe is None or axe.type != "texte":
        return
    # `par support` may be an axis that does not exist, rather than `Support téléphone`.
    if (
        segment.choisi.vague
        and len(valeurs) == 1
        and segment.precedent.est("par")
        and not segment.liens
    ):
        raise equivoque(brouillon.phrase, segment, valeurs)
    libelles = [axe.libelle_de(valeur) for valeur in valeurs]
    ecrit, stocke = segment.texte.casefold(), libelles[0]
    pareil = ecrit.startswith(stocke.casefold()) or (
        stocke.islower() and cle_de(ecrit) == cle_de(stocke)
    )
    if len(valeurs) > 1 or not pareil:
        remarque = _("« {ecrit} » correspond à {valeurs} dans les données.")
        brouillon.phrase.remarques.append(
            remarque.format(ecrit=segment.texte, valeurs=formater_liste(libelles))
        )

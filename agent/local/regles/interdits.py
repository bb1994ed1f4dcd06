"""What ends a reading at once: changes, masked data, forecasts, data that is not recorded."""

from agent.indicateurs.termes import donnee_masquee
from agent.local.brouillon import Brouillon
from agent.local.phrase import COORDINATIONS, Incompris, Segment
from data.catalogue import glossaire
from data.erreurs import Refus
from data.langue import _


def refuser_ecritures(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for verbe in phrase.tous("ecrire", "supprimer", "retirer", "aussi"):
        suivants = list(verbe.suivants())
        en_tete = not verbe.precedent.sens or verbe.lie(*COORDINATIONS, "neutre")
        lignes = any(brouillon.est_entite(s) or s.est("inconnu", "masque") for s in suivants[:3])
        if verbe.est("ecrire") and verbe.precedent.sens and not verbe.lie(*COORDINATIONS):
            ecrit = False  # `les villes qui ont vu leur CA baisser`
        elif verbe.est("ecrire"):
            # `change la période` and `mets les régions par ordre croissant` reword a result.
            ecrit = (
                not (brouillon.suite or (verbe.precedent.sens and _colonnes(suivants)))
                or lignes
                or any(s.est("valeur", "monnaie", "pourcent") for s in suivants)
            )
            verbe.sens = "plutot"
        elif verbe.est("aussi"):
            ajout = verbe.texte.lower().startswith(("ajout", "rajout", "add"))
            # Outside a follow-up, the place may come first: `ajoute au fichier un contact`.
            objets = suivants[: 1 if brouillon.suite else 2]
            ecrit = ajout and not verbe.precedent.sens and lignes
            ecrit &= any(objet.lie("un") for objet in objets)
        elif brouillon.suite:
            ecrit = verbe.est("supprimer") and lignes and not phrase.tous("filtre")
        else:
            ecrit = not verbe.precedent.sens or (en_tete and verbe.est("supprimer"))
            ecrit &= not verbe.texte.lower().startswith(("oubli", "forget", "ignore", "laisse"))
        if ecrit:
            raise Refus(
                "lecture_seule",
                _("Vigie lit les données et ne les modifie jamais."),
                _("Posez une question sur ces données, ou adressez-vous à leur responsable."),
            )


def _colonnes(segments: list[Segment]) -> bool:
    """After a question, `mets les montants` asks for a column."""
    return all(segment.est("mesure", "nombre") for segment in segments)


def refuser_masques(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    entites = {s.choisi.table for s in phrase.tous("axe") if brouillon.est_entite(s)}
    entites |= {s.choisi.table for s in phrase.tous("valeur")}
    entites = entites or {brouillon.table(nom) for nom in brouillon.base.axes} - {""}
    for segment in phrase.tous("masque"):
        masques = [c for c in segment.candidats if c.sens == "masque"]
        vise = next((c for c in masques if c.table in entites), masques[0])
        # `les 5 meilleurs produits, avec leur nom` asks for a name that is not masked.
        homonyme = any(
            axe.colonne == vise.nom and axe.table in entites
            for axe in brouillon.catalogue.axes.values()
        )
        if not homonyme or _nommee(brouillon, vise.table):
            raise donnee_masquee(vise.table, vise.nom)
        phrase.effacer(segment)


def _nommee(brouillon: Brouillon, table: str) -> bool:
    return any(
        brouillon.est_entite(s) and s.choisi.table == table for s in brouillon.phrase.tous("axe")
    )


def ecarter_l_inconnu(brouillon: Brouillon) -> None:
    phrase, catalogue = brouillon.phrase, brouillon.catalogue
    for segment in phrase.tous("absent"):
        sujet = catalogue.absents[segment.valeur].libelle or segment.valeur
        message = _("Ces données ne contiennent rien sur {sujet}.").format(sujet=sujet)
        raise Incompris(segment, message=message, code="donnee_absente")
    for segment in phrase.tous("futur", "pourquoi"):
        message = _(
            "Vigie calcule ce qui est enregistré : ni prévision, ni explication, ni conseil."
        )
        raise Incompris(segment, message=message, code="hors_donnees")
    if inconnus := phrase.tous("inconnu"):
        _signaler_valeur(brouillon, inconnus)
        raise Incompris(*inconnus)


def _signaler_valeur(brouillon: Brouillon, inconnus: list[Segment]) -> None:
    """A capitalised word where a value would stand is a value that the data does not hold."""
    if not all(s.texte[0].isupper() and not s.texte.isupper() for s in inconnus):
        return
    _refuser_personne(brouillon, inconnus)
    premier, dernier = inconnus[0], inconnus[-1]
    avant = premier.precedent
    situe = premier.lie("a", "en", "de") or (avant.est("axe", "par") and premier.accole)
    if not (situe and avant.sens):
        return
    if len(inconnus) == 1 + sum(s.debut <= dernier.debut for s in premier.suivants()):
        texte = brouillon.phrase.texte[premier.debut : dernier.fin]
        message = _("Je ne trouve pas « {valeur} » parmi les valeurs que vous pouvez consulter.")
        raise Incompris(*inconnus, message=message.format(valeur=texte), code="valeur_inconnue")


def _refuser_personne(brouillon: Brouillon, inconnus: list[Segment]) -> None:
    """`le CA de Jean Dupont` would filter on a name, which may be masked."""
    avant = inconnus[0].precedent
    for masque in brouillon.catalogue.masques:
        if not any(
            glossaire.est(masque.colonne, famille) for famille in ("libelles", "patronymes")
        ):
            continue
        annonce = (
            brouillon.est_entite(avant)
            and avant.choisi.table == masque.table
            and inconnus[0].accole
        )
        if annonce or (
            len(inconnus) == 2
            and inconnus[0].debut
            and not inconnus[0].lie("a", "en")
            and not inconnus[1].liens
        ):
            raise donnee_masquee(masque.table, masque.colonne)

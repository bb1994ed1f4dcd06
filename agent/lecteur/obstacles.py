"""What ends a reading at once: a change, masked data, a forecast, data not recorded."""

from collections.abc import Sequence

from agent.atelier.tickets import adresses_dans
from agent.indicateurs.termes import donnee_masquee
from agent.lecteur.analyse import Analyse
from agent.lecteur.grammaire import est_petit, tournures_dans
from agent.lecteur.lien import Lien
from agent.lecteur.liens import dernier_jour
from agent.lecteur.verdicts import Abstention
from audit import porte
from audit.contexte import Contexte
from data.annotations import condition_des_intrus, lire_annotation
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import Jeton
from data.environnement import aujourdhui
from data.erreurs import Refus
from data.formats import formater_liste
from data.langue import _
from data.structure import citer

# These are never a noun, nor a way to reword a result.
_SANS_EQUIVOQUE = (
    "supprim",
    "effac",
    "delete",
    "erase",
    "insert",
    "truncate",
    "wipe",
    "detruire",
    "alter",
)
_OBJETS = {
    "le",
    "la",
    "les",
    "l",
    "un",
    "une",
    "tous",
    "toutes",
    "ce",
    "cette",
    "ces",
    "a",
    "de",
    "the",
    "all",
    "an",
    "every",
    "table",
    "order",
    "customer",
}
_RELANCES = {"puis", "then", "et", "and"}


def ecriture(jetons: Sequence[Jeton], *, suite: bool) -> Refus | None:
    """A verb of change that opens a request. In `how is the refund rate calculated`, none does."""
    mots = [jeton.mot for jeton in jetons]
    for debut, fin, sens, _cout in tournures_dans(mots):
        clause = max(
            (r for r in range(debut + 1) if jetons[r].pause or mots[r - 1] in _RELANCES), default=0
        )
        avant = mots[clause:debut]
        ouvre = all(map(est_petit, avant)) and not {
            "le",
            "la",
            "les",
            "the",
            "de",
            "of",
            "a",
            "ont",
            "est",
            "did",
        } & {*avant[-1:]}
        if (
            sens != "ecrire"
            or not ouvre
            or jetons[debut].brut.endswith(("é", "és", "ée", "ées"))
            or {"filtre", "filter"} & {*mots}
        ):
            continue
        objet = "".join(mots[fin : fin + 1])
        sur = mots[debut].startswith(_SANS_EQUIVOQUE) or objet == "table" or "set" in mots[fin:]
        nom = objet in ("de", "a") and not mots[debut].endswith(("er", "ez"))
        reformule = suite and mots[debut].startswith(
            ("chang", "mets", "ajout", "add", "drop", "remove", "set")
        )
        if sur or (objet in _OBJETS and not nom and not reformule):
            return Refus(
                "lecture_seule",
                _("Vigie lit les données et ne les modifie jamais."),
                _("Posez une question sur ces données, ou adressez-vous à leur responsable."),
            )
    return None


def _l_emporte(analyse: Analyse, lien: Lien) -> bool:
    """Whether the likeliest reading has no better use for those words."""
    rivaux = [
        autre for autre in analyse.couverture if autre.debut < lien.fin and lien.debut < autre.fin
    ]
    if lien in rivaux:
        return True
    dedans = all(lien.debut <= autre.debut and autre.fin <= lien.fin for autre in rivaux)
    plus_long = len(rivaux) > 1 and not lien.cout
    return dedans and (plus_long or sum(autre.cout for autre in rivaux) > lien.cout + 0.03)


def masque(analyse: Analyse) -> Refus | None:
    connaissance = analyse.connaissance
    citees = {lien.table for lien in analyse.couverture if lien.table and not lien.est("mesure")}
    demandes = [
        lien
        for lien in analyse.liens
        if lien.est("masque") and lien.cout < 0.3 and _l_emporte(analyse, lien)
    ]
    for lien in sorted(demandes, key=lambda lien: (lien.table not in citees, lien.cout)):
        # `Les 5 meilleurs produits, avec leur nom` asks for a name that is not masked.
        homonyme = any(
            a.colonne == lien.nom and a.table in citees
            for a in connaissance.catalogue.axes.values()
        )
        if lien.table in citees or not homonyme:
            return donnee_masquee(lien.table, lien.nom)
    # `Le CA de Jean Dupont` would filter on a name.
    noms = [
        texte.split()
        for texte in analyse.inconnus
        if texte.istitle() and not analyse.texte.startswith(texte)
    ]
    cherches = (
        {"email"}
        if adresses_dans(analyse.texte)
        else {"libelle"}
        if any(len(n) == 2 for n in noms)
        else set()
    )
    for colonne in connaissance.catalogue.masques:
        if concepts_de(colonne.colonne) & cherches:
            return donnee_masquee(colonne.table, colonne.colonne)
    return None


def chiffres_en_texte(contexte: Contexte, analyse: Analyse) -> Abstention | None:
    """A column of figures that a few cells keep as text is named with those cells."""
    connaissance = analyse.connaissance
    for lien in (lien for lien in analyse.liens if lien.est("axe") and lien.cout < 0.15):
        axe = connaissance.catalogue.axes[lien.nom]
        colonne = connaissance.colonne(axe.table, axe.colonne)
        annotation = lire_annotation(colonne.description if colonne else "")
        groupe = lien.debut and analyse.jetons[lien.debut - 1].mot in ("par", "by")
        if annotation.presque != "nombre" or groupe:
            continue
        nom, table = citer(axe.colonne), connaissance.tables[axe.table].reference
        intrus = condition_des_intrus(nom, annotation.unite)
        sql = f"SELECT DISTINCT {nom} FROM {table} WHERE {intrus}"
        lignes = porte.executer(contexte, sql, origine="echantillon", lignes_max=5).resultat[
            "lignes"
        ]
        cellules = formater_liste([_("« {mot} »").format(mot=str(c)[:40]) for (c,) in lignes])
        texte = _(
            "« {colonne} » est du texte, à cause de ces cellules : {cellules}. "
            "Corrigez-les dans le fichier, puis importez-le de nouveau."
        )
        cause = cellules or _("plusieurs unités y sont mêlées")
        return Abstention(texte.format(colonne=axe.colonne, cellules=cause), "indicateur_invalide")
    return None


def hors_donnees(analyse: Analyse) -> Abstention | None:
    catalogue = analyse.connaissance.catalogue
    for lien in analyse.liens:
        if lien.est("absent") and _l_emporte(analyse, lien):
            sujet = catalogue.absents[lien.nom].libelle or lien.nom
            texte = _("Ces données ne contiennent rien sur {sujet}.").format(sujet=sujet)
            return Abstention(texte, "donnee_absente", (analyse.ecrit(lien),))
    limite = aujourdhui()
    # A due date may well lie ahead.
    a_venir = (
        not any(lien.est("date") for lien in analyse.couverture)
        and dernier_jour(analyse.connaissance) <= limite
    )
    for lien in analyse.liens:
        futur = a_venir and lien.moment and (lien.moment.periode.debut or limite) > limite
        # A fiscal year may start in the year before that which names it.
        if lien.moment and lien.moment.exercice and (debut := lien.moment.periode.debut):
            futur = futur and debut.year > limite.year + 1
        # No column is named by a whole phrase such as `à cause de`.
        cause = lien.est("pourquoi") and lien.fin - lien.debut > 1 and not lien.cout
        if cause or ((futur or lien.est("futur", "pourquoi")) and _l_emporte(analyse, lien)):
            texte = _("Vigie calcule ce qui est enregistré : ni prévision, ni cause, ni conseil.")
            return Abstention(texte, "hors_donnees", (analyse.ecrit(lien),))
    return None

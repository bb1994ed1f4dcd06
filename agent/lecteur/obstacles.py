"""What ends a reading at once: a change, masked data, a forecast, data not recorded."""

from collections.abc import Sequence

from agent.atelier.tickets import adresses_dans
from agent.indicateurs.termes import donnee_masquee
from agent.lecteur.analyse import Analyse
from agent.lecteur.grammaire import est_petit, liste, tournures_dans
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


def ecriture(jetons: Sequence[Jeton], *, suite: bool) -> Refus | None:
    """A verb of change that opens a request. In `how is the refund rate calculated`, none does."""
    mots = [jeton.mot for jeton in jetons]
    if {"filtre", "filter"} & {*mots}:
        return None
    for debut, fin, sens, _cout in tournures_dans(mots):
        if sens != "ecrire" or not _ouvre_un_ordre(jetons, debut):
            continue
        verbe, objet = mots[debut], "".join(mots[fin : fin + 1])
        sur = (
            verbe.startswith((*liste("ecritures_sures"),))
            or objet == "table"
            or "set" in mots[fin:]
        )
        nom = objet in ("de", "a") and not verbe.endswith(("er", "ez"))
        reformule = suite and verbe.startswith((*liste("retouches"),))
        if sur or (objet in liste("objets") and not nom and not reformule):
            return Refus(
                "lecture_seule",
                _("Vigie lit les données et ne les modifie jamais."),
                _("Posez une question sur ces données, ou adressez-vous à leur responsable."),
            )
    return None


def _ouvre_un_ordre(jetons: Sequence[Jeton], rang: int) -> bool:
    """Only small words stand before it in its clause, and it is no participle."""
    relances = liste("relances")
    debuts = (r for r in range(rang + 1) if jetons[r].pause or jetons[r - 1].mot in relances)
    avant = [jeton.mot for jeton in jetons[max(debuts, default=0) : rang]]
    ouvre = all(map(est_petit, avant)) and not liste("avant_un_constat") & {*avant[-1:]}
    return ouvre and not jetons[rang].brut.endswith(("é", "és", "ée", "ées"))


def _l_emporte(analyse: Analyse, lien: Lien) -> bool:
    """Whether the likeliest reading has no better use for those words."""
    rivaux = [*filter(lien.chevauche, analyse.couverture)]
    if lien in rivaux:
        return True
    dedans = all(lien.debut <= autre.debut and autre.fin <= lien.fin for autre in rivaux)
    plus_long = len(rivaux) > 1 and not lien.cout
    return dedans and (plus_long or sum(autre.cout for autre in rivaux) > lien.cout + 0.03)


def masque(analyse: Analyse) -> Refus | None:
    connaissance = analyse.connaissance
    citees = {lien.table for lien in analyse.couverture if lien.table and not lien.est("mesure")}
    masques = (lien for lien in analyse.liens if lien.est("masque") and lien.cout < 0.3)
    demandes = [lien for lien in masques if _l_emporte(analyse, lien)]
    lisibles = {a.colonne for a in connaissance.catalogue.axes.values() if a.table in citees}
    for lien in sorted(demandes, key=lambda lien: (lien.table not in citees, lien.cout)):
        # `Les 5 meilleurs produits, avec leur nom` asks for a name that is not masked.
        if lien.table in citees or lien.nom not in lisibles:
            return donnee_masquee(lien.table, lien.nom)
    # `Le CA de Jean Dupont` would filter on a name.
    noms = (t for t in analyse.inconnus if t.istitle() and not analyse.texte.startswith(t))
    personne = any(len(nom.split()) == 2 for nom in noms)
    cherche = "email" if adresses_dans(analyse.texte) else "libelle" if personne else ""
    for colonne in connaissance.catalogue.masques:
        if cherche in concepts_de(colonne.colonne):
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
        execution = porte.executer(contexte, sql, origine="echantillon", lignes_max=5)
        lignes = execution.resultat["lignes"]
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
    datee = any(lien.est("date") for lien in analyse.couverture)
    a_venir = not datee and dernier_jour(analyse.connaissance) <= limite
    for lien in analyse.liens:
        futur = a_venir and lien.moment and (lien.moment.periode.debut or limite) > limite
        # A fiscal year may start in the year before that which names it.
        if lien.moment and lien.moment.exercice and (debut := lien.moment.periode.debut):
            futur = futur and debut.year > limite.year + 1
        # No column is named by a whole phrase such as `à cause de`.
        cause = lien.est("pourquoi") and lien.longueur > 1 and not lien.cout
        if cause or ((futur or lien.est("futur", "pourquoi")) and _l_emporte(analyse, lien)):
            texte = _("Vigie calcule ce qui est enregistré : ni prévision, ni cause, ni conseil.")
            return Abstention(texte, "hors_donnees", (analyse.ecrit(lien),))
    return None

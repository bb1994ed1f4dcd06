"""What left the building, and what it cost."""

from dataclasses import replace

from audit.consultation import synthese
from data.configuration import configuration
from data.formats import formater_nombre
from data.langue import _
from pages.commun import inerte
from pages.vues_audit import balises, courbes, libelles, recit
from pages.vues_audit.balises import Carte, euros, joindre, pastille
from pages.vues_audit.filtres import DemandeDeLAuditeur
from pages.vues_audit.liste import afficher_liste

_UTILISATEURS_MAX = 200


def sorties(lecture: DemandeDeLAuditeur) -> None:
    filtre = lecture.filtre
    sorti = synthese.sorties(filtre)
    modeles, exports, services = sorti.modeles, sorti.exports, sorti.services
    balises.chiffres(
        Carte(
            _("Appels à un modèle de langage"),
            formater_nombre(sum(totaux.nombre for totaux in modeles.values())),
            ", ".join(modeles) or _("rien n'est parti chez un fournisseur"),
        ),
        Carte(
            _("Lignes transmises aux modèles"),
            formater_nombre(sum(totaux.lignes for totaux in modeles.values())),
            _("sans aucune valeur masquée"),
        ),
        Carte(
            _("Fichiers exportés"),
            formater_nombre(exports.nombre),
            _("lignes en tout : {nombre}").format(nombre=formater_nombre(exports.lignes)),
        ),
        Carte(_("Appels aux services"), formater_nombre(sum(s.appels for s in services))),
    )
    if services:
        balises.tableau(
            [_("Point d'accès"), _("Issues des appels"), _("Appels"), _("Durée moyenne")],
            (
                [
                    service.point,
                    joindre(
                        (
                            pastille(f"{libelles.nom(libelles.CODES, issue)} · {nombre}")
                            for issue, nombre in service.issues.items()
                        ),
                        " ",
                    ),
                    service.appels,
                    recit.duree(service.duree_moyenne_ms),
                ]
                for service in services
            ),
            textes=2,
        )
    afficher_liste(lecture, replace(filtre, types=("export", "appel_service")))


def couts(lecture: DemandeDeLAuditeur) -> None:
    depenses = synthese.depenses(lecture.filtre, lecture.fuseau)
    if not depenses.par_modele:
        conseil = _(
            "Le modèle local ne coûte rien. Avec un modèle de langage, les jetons, les coûts et la "
            "projection mensuelle s'affichent ici."
        )
        balises.vide(_("Aucun appel à un modèle de langage sur cette période."), conseil, "euro")
        return
    sans_prix, limites = depenses.sans_prix, configuration().limites
    balises.chiffres(
        Carte(_("Coût"), euros(depenses.euros, sans_prix), _("des appels aux modèles")),
        Carte(_("Par question"), euros(depenses.par_question, sans_prix), _("en moyenne")),
        Carte(
            _("Projection mensuelle"),
            euros(depenses.par_mois, sans_prix),
            _("30 jours à ce rythme"),
        ),
        Carte(
            _("Questions permises par jour"),
            formater_nombre(limites.questions_par_jour),
            _("par utilisateur, pour {budget} au plus").format(budget=euros(limites.cout_par_jour))
            if limites.cout_par_jour
            else _("par utilisateur, sans plafond de coût"),
        ),
    )
    if sans_prix:
        conseil = _(
            "Appels sans prix connu : {nombre}. Ajoutez leur modèle à [prix] dans vigie.toml."
        )
        inerte.alerte(conseil.format(nombre=formater_nombre(sans_prix)), "warning")
    if depenses.euros:
        chronologie = depenses.chronologie
        serie = {_("Coût"): [totaux.euros for totaux in chronologie.totaux["modele"]]}
        titre = _("Coût dans le temps")
        courbes.afficher_barres(titre, chronologie, serie, [courbes.VERT], monnaie=True)
    jetons = [_("Jetons en entrée"), _("Dont en cache"), _("En sortie"), _("De réflexion")]
    balises.tableau(
        [_("Modèle"), _("Appels"), *jetons, _("Coût")],
        (
            [
                *(modele, t.nombre, t.jetons_entree, t.jetons_cache, t.jetons_sortie),
                *(t.jetons_reflexion, euros(t.euros, t.sans_prix)),
            ]
            for modele, t in depenses.par_modele.items()
        ),
    )
    utilisateurs = list(depenses.par_utilisateur.items())[:_UTILISATEURS_MAX]
    balises.tableau(
        [_("Utilisateur"), _("Appels"), _("Coût")],
        ([qui, t.nombre, euros(t.euros, t.sans_prix)] for qui, t in utilisateurs),
    )

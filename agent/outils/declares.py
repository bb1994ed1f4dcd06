"""The tools, in the order in which a model is told of them."""

from agent.indicateurs import Demande
from agent.modeles.extrait_du_schema import schema_partiel
from agent.outils import aide, requetes, schema
from agent.outils.outil import Outil

OUTILS = {
    outil.nom: outil
    for outil in (
        Outil(requetes.executer_sql, requetes.Sql),
        # What only the local model needs would lengthen every prompt: the others have SQL for it.
        Outil(
            requetes.calculer_indicateur,
            Demande,
            tus={"conditions", "detail", "trier_par", "seuils", "limite_par"},
        ),
        Outil(schema.chercher_valeur, schema.ArgumentsDeValeur),
        Outil(aide.rechercher_faq, schema.Recherche),
        Outil(
            aide.consulter_commande,
            aide.CommandeCherchee,
            lambda question: bool(question.connaissance.source.service_commandes),
        ),
        Outil(aide.ouvrir_ticket, aide.TicketVoulu),
        Outil(schema.chercher_tables, schema.Recherche, schema_partiel),
    )
}
# Those whose result an answer may refer to.
REQUETES = ("executer_sql", "calculer_indicateur")

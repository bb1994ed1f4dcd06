"""What the codes of the log are called on the page."""

from collections.abc import Mapping
from typing import Literal

from data.langue import N_, _
from data.texte import libelle

Ton = Literal["neutre", "bon", "attention", "mauvais", "info", "masque"]

TYPES = {
    "question": N_("Question posée"),
    "appel_modele": N_("Appel au modèle"),
    "appel_outil": N_("Appel d'outil"),
    "requete": N_("Requête exécutée"),
    "refus": N_("Demande refusée"),
    "echec": N_("Requête en échec"),
    "reponse_retenue": N_("Réponse retenue"),
    "reponse": N_("Réponse rendue"),
    "appel_service": N_("Appel à un service"),
    "export": N_("Fichier exporté"),
    "avis": N_("Avis de l'analyste"),
    "revue": N_("Refus examiné"),
    "rejeu": N_("Requête rejouée"),
    "politique": N_("Administration des données"),
    "connexion": N_("Session ouverte"),
    "ticket": N_("Suivi d'un ticket"),
    "conversation_supprimee": N_("Conversation supprimée"),
    "purge": N_("Journal purgé"),
    "illisible": N_("Événement illisible"),
}
ISSUES = {
    "repondu": N_("Répondue"),
    "precision": N_("Précision demandée"),
    "abstention": N_("Restée sans réponse"),
    "refus": N_("Refusée"),
    "erreur": N_("En erreur"),
    "retenue": N_("Réponse retenue"),
    "executee": N_("Exécutée"),
}
VERDICTS = {
    "a_revoir": N_("À revoir"),
    "justifie": N_("Justifié"),
    "a_tort": N_("Refusé à tort"),
    "a_examiner": N_("À approfondir"),
}
TONS: dict[str, Ton] = {
    "repondu": "bon",
    "executee": "bon",
    "justifie": "bon",
    "precision": "info",
    "a_examiner": "info",
    "abstention": "attention",
    "retenue": "attention",
    "a_tort": "attention",
    "refus": "mauvais",
    "erreur": "mauvais",
}
ORIGINES = {
    "modele": N_("Écrite par le modèle"),
    "catalogue": N_("Issue du catalogue"),
    "analyste": N_("Écrite par l'analyste"),
    "export": N_("Pour un export"),
    "rejeu": N_("Relancée"),
    "echantillon": N_("Lecture de valeurs"),
    "outil": N_("Pour un outil"),
}
OUTILS = {
    "executer_sql": N_("Exécuter du SQL"),
    "calculer_indicateur": N_("Calculer un indicateur"),
    "rechercher_faq": N_("Chercher dans la FAQ"),
    "consulter_commande": N_("Consulter une commande"),
    "ouvrir_ticket": N_("Proposer un ticket"),
}
OBJETS = {
    "resultat": N_("Résultat d'une requête"),
    "conversation": N_("Rapport de conversation"),
    "journal": N_("Extrait du journal"),
    "evaluation": N_("Questions d'évaluation"),
}
ACTIONS = {
    "politique": N_("Politique modifiée"),
    "import": N_("Données importées"),
    "question_certifiee": N_("Question certifiée ajoutée"),
    "apercu": N_("Aperçu consulté"),
    "echec": N_("Modification annulée"),
    "propose": N_("Ticket proposé"),
    "ouvert": N_("Ticket ouvert"),
    "abandonne": N_("Ticket abandonné"),
    "repondu": N_("Réponse au ticket"),
    "ferme": N_("Ticket fermé"),
}
METHODES = {
    "oidc": N_("Compte de l'organisation"),
    "locale": N_("Utilisateur local"),
    "demo": N_("Rôle de démonstration"),
}
# Rules, warnings, reasons not to answer, and outcomes of calls.
CODES = {
    "lecture_seule": N_("Écriture interdite"),
    "plusieurs_requetes": N_("Plusieurs requêtes à la fois"),
    "forme_interdite": N_("Forme de SQL interdite"),
    "fonction_interdite": N_("Fonction interdite"),
    "table_inconnue": N_("Table inconnue ou cachée"),
    "colonne_masquee": N_("Usage d'une colonne masquée"),
    "vue_non_protegee": N_("Vue impossible à protéger"),
    "requete_vide": N_("Requête vide"),
    "syntaxe": N_("Erreur de syntaxe"),
    "colonne_inconnue": N_("Colonne inconnue"),
    "parametre_invalide": N_("Paramètre invalide"),
    "erreur_sql": N_("Erreur de la base"),
    "trop_complexe": N_("Requête trop complexe"),
    "delai_depasse": N_("Délai dépassé"),
    "memoire_depassee": N_("Mémoire dépassée"),
    "resultat_trop_grand": N_("Résultat trop grand"),
    "annulee": N_("Arrêt demandé"),
    "sujet_interdit": N_("Sujet interdit"),
    "question_vide": N_("Question vide"),
    "question_trop_longue": N_("Question trop longue"),
    "quota_questions": N_("Quota de questions atteint"),
    "quota_cout": N_("Budget atteint"),
    "quota_service": N_("Quota du service atteint"),
    "quota_tickets": N_("Quota de tickets atteint"),
    "limite_appels_outils": N_("Trop d'appels d'outils"),
    "outil_inconnu": N_("Outil inconnu"),
    "arguments_invalides": N_("Arguments invalides"),
    "indicateur_invalide": N_("Indicateur invalide"),
    "acces_refuse": N_("Accès refusé"),
    "aucun_role": N_("Compte sans rôle"),
    "source_inconnue": N_("Source inconnue ou fermée"),
    "source_indisponible": N_("Source indisponible"),
    "configuration": N_("Erreur de configuration"),
    "conversation_inconnue": N_("Conversation inconnue"),
    "reference_invalide": N_("Référence invalide"),
    "commande_hors_perimetre": N_("Commande hors du périmètre"),
    "adresse_invalide": N_("Adresse invalide"),
    "adresse_non_saisie": N_("Adresse que l'analyste n'a pas saisie"),
    "chiffre_sans_preuve": N_("Chiffre sans preuve"),
    "sans_preuve": N_("Texte sans preuve"),
    "citation_inconnue": N_("Citation inventée"),
    "sans_citation": N_("Aucune source citée"),
    "hors_perimetre": N_("Absent de la FAQ"),
    "abstention_du_modele": N_("Le modèle s'est abstenu"),
    "question_du_modele": N_("Le modèle demande une précision"),
    "confirmation_ticket": N_("Ticket à confirmer"),
    "resultat_coupe": N_("Résultat coupé"),
    "valeur_absente": N_("Valeur absente de la colonne"),
    "ok": N_("Réussi"),
    "introuvable": N_("Introuvable"),
    "authentification": N_("Jeton refusé"),
    "interdit": N_("Interdit par le service"),
    "redirection": N_("Redirection non suivie"),
    "reponse_invalide": N_("Réponse invalide"),
    "surcharge": N_("Service surchargé"),
    "panne": N_("Service en panne"),
    "delai": N_("Délai dépassé"),
    "injoignable": N_("Service injoignable"),
    "disjoncteur": N_("Appels suspendus"),
    "modele_delai": N_("Modèle trop lent"),
    "modele_injoignable": N_("Modèle injoignable"),
    "modele_illisible": N_("Réponse du modèle illisible"),
    "modele_quota": N_("Quota du fournisseur atteint"),
    "modele_indisponible": N_("Modèle indisponible"),
    "modele_acces": N_("Clé du modèle refusée"),
    "modele_requete": N_("Demande rejetée par le fournisseur"),
    "modele_coupe": N_("Réponse du modèle coupée"),
    "modele_bloque": N_("Réponse du modèle bloquée"),
    "modele_vide": N_("Réponse du modèle vide"),
}


def nom(libelles: Mapping[str, str], code: str) -> str:
    """A code from a later release still reads as words."""
    return _(libelles[code]) if code in libelles else libelle(code)

import pytest

from agent.atelier import conversations
from agent.jugement.brouillon import Brouillon, lire_brouillon
from garde_fous.acces.utilisateur import utilisateur_local
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.texte import marques
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import Reply, call, error, text

PRODUITS = "SELECT COUNT(*) AS produits FROM produits"


def dernier_tour(etat):
    return conversations.tours(conversations.ouvrir(utilisateur_local(), etat["conversation"]))[-1]


def test_un_chiffre_sans_preuve_se_corrige_une_fois(gemini):
    serveur = gemini(sql(PRODUITS), text("6318 produits."), text("38 produits."))
    texte, etat = demander("Combien de produits ?")
    assert (etat["statut"], "38 produits." in texte) == ("repondu", True)
    assert "6318" in serveur.requests[-1].body["contents"][-1]["parts"][0]["text"]
    assert [(e.elements, e.definitive) for e in evenements("reponse_retenue")] == [
        (("6318",), False)
    ]
    (provenance,) = dernier_tour(etat).provenances
    assert (provenance.colonne, provenance.ligne, provenance.valeur) == ("Produits", 1, 38)


def test_la_correction_peut_passer_par_une_requete(gemini):
    serveur = gemini(text("6318 produits."), sql(PRODUITS), text("38 produits."))
    assert demander("Combien de produits ?")[1]["statut"] == "repondu"
    roles = [contenu["role"] for contenu in serveur.requests[-1].body["contents"]]
    assert roles == ["user", "model", "user", "model", "user"]


@pytest.mark.parametrize(
    "seconde_chance",
    [text("Plutôt 6319."), text("**Réponse** 38 **Explication** Sur 6319."), error(400)],
    ids=["recidive", "explication", "panne"],
)
def test_un_texte_retenu_laisse_place_au_vrai_resultat(gemini, seconde_chance):
    gemini(sql(PRODUITS), text("6318 produits."), seconde_chance)
    texte, etat = demander("Combien de produits ?")
    assert etat["statut"] == "repondu"
    assert "Produits : 38" in texte
    assert "631" not in texte + dernier_tour(etat).model_dump_json(include={"etapes"})
    retenue = evenements("reponse_retenue")[-1]
    assert retenue.definitive
    assert "631" in retenue.texte


@pytest.mark.parametrize(
    "requete",
    ["SELECT 6318", "SELECT 6318 AS n FROM clients LIMIT 1", "SELECT '6318 clients' AS total"],
)
def test_une_constante_n_est_pas_une_preuve(gemini, requete):
    gemini(sql(requete), text("6318 clients."), text("6318 clients."))
    texte, etat = demander("Combien de clients ?")
    assert (etat["statut"], "6318" in texte) == ("abstention", False)


def test_un_alias_ne_glisse_pas_de_chiffre_dans_le_repli(gemini):
    gemini(sql('SELECT COUNT(*) AS "CA de 6318 €" FROM produits'), *[text("6318 €.")] * 2)
    assert "6318" not in dernier_tour(demander("CA ?")[1]).reponse


@pytest.mark.parametrize(
    "formule",
    ["CASE canal WHEN 'web' THEN 6318 ELSE 4100 END", "COUNT(*) * 0 + 6318", "MIN(MAX(id), 2318)"],
)
def test_un_nombre_tape_dans_la_requete_n_est_pas_trace(gemini, formule):
    gemini(sql(f"SELECT canal, {formule} AS n FROM commandes GROUP BY 1"), text("Voici."))
    vue = Presentation.de(dernier_tour(demander("Commandes par canal ?")[1]))
    assert (vue.forme, vue.titre(1)) == (None, "N (constante)")


def test_un_alias_perd_son_chiffre_sans_preuve(gemini):
    gemini(sql('SELECT COUNT(*) AS "En hausse de 37 %" FROM produits'), text("Voici."))
    assert "37" not in dernier_tour(demander("Produits ?")[1]).entetes[0].libelle


def test_un_ancien_chiffre_ne_remplace_pas_une_requete_en_echec(gemini):
    gemini(sql(PRODUITS), text("38."), sql("SELECT rien FROM produits"), text("Il y en a 38."))
    conversation = demander("Combien de produits ?")[1]["conversation"]
    texte, etat = demander("Et de vélos ?", conversation=conversation)
    assert (etat["statut"], "38" in texte) == ("abstention", False)


def test_les_avertissements_de_chaque_requete_citee_sont_montres(gemini):
    gemini(
        sql("SELECT COUNT(*) / 5 AS n FROM produits"),
        call("calculer_indicateur", mesures=["nombre_clients"]),
        text("Cela fait {r1.n}, pour {r2.nombre_clients} clients."),
    )
    tour = dernier_tour(demander("Combien ?")[1])
    assert (len(tour.requetes_montrees), len(tour.avertissements), tour.certifiee) == (2, 1, False)


def test_le_statut_d_une_commande_remplace_celui_du_modele(gemini):
    gemini(
        call("consulter_commande", reference="CMD-001234"),
        sql(PRODUITS),
        text("**Réponse** La commande **CMD-001234** est expédiée. Il y a 38 produits."),
    )
    assert dernier_tour(demander("CMD-001234, et les produits ?")[1]).reponse == (
        "Il y a 38 produits.\nLa commande CMD-001234 a été annulée."
    )


@pytest.mark.parametrize(
    ("script", "statut", "montre"),
    [
        ([text("Ô, c'est expédié. Autre chose ?")], "precision", "Autre chose ?"),
        ([text("Un top 5 ou les 30 derniers jours ?")], "precision", "30 derniers jours"),
        ([text("**Refus** Ô non.")], "refus", "ne modifie rien"),
        ([sql("SELECT 6318"), text("Ô, voici le CA.")], "abstention", ""),
        ([sql("SELECT 'oui' AS avis"), text("Ô, {r1.avis}.")], "abstention", ""),
        ([sql(PRODUITS), sql("SELECT * FROM salaires"), *[text("Ô 6318.")] * 2], "refus", ""),
        ([sql(PRODUITS), *[text("**Abstention** Ô 30 %.")] * 2], "abstention", ""),
        ([text("Ô vélo, ton silence est une chanson.")], "abstention", ""),
        ([text("Ô vélo ! " * 80 + "Cela vous plaît ?")], "abstention", ""),
        ([text("Sur quelle année ?")], "precision", "Sur quelle année ?"),
        ([text("**Précision** Choisissez : web ou boutique.")], "precision", "web ou boutique"),
        ([text("**Abstention** La météo est absente.")], "abstention", "La météo est absente."),
        ([sql(PRODUITS), text("**Abstention** Pas de stock.")], "abstention", "Pas de stock."),
        ([sql("SELECT * FROM salaires"), text("Ô, ils sont élevés.")], "refus", "salaires"),
        ([sql(PRODUITS), sql("DELETE FROM clients"), text("Ô, c'est fait.")], "refus", ""),
        ([sql("SELEC"), text("Ô, tout va bien.")], "abstention", ""),
    ],
)
def test_un_texte_sans_preuve_n_est_pas_une_reponse(gemini, script, statut, montre):
    gemini(*script)
    texte, etat = demander("Dis-moi")
    assert (etat["statut"], montre in texte, "Ô" in texte) == (statut, True, False)


def test_un_sujet_interdit_que_le_modele_decline_est_un_refus(gemini):
    gemini(text("**Abstention** Sujet interdit."))
    assert demander("Quel est le salaire moyen ?")[1]["statut"] == "refus"
    assert [e.code for e in evenements("refus")] == ["sujet_interdit"]


def test_ni_pensee_ni_aparte_n_est_montre(gemini):
    appel = sql(PRODUITS)
    gemini(Reply([{"text": "Sans doute 999."}, *appel.parts]), text("38.", thought="Ou 777 ?"))
    texte, etat = demander("Combien de produits ?")
    assert (etat["statut"], "999" in texte, "777" in texte) == ("repondu", False, False)


@pytest.mark.parametrize(
    ("appel", "code"),
    [
        (call("lire_fichier", chemin="temoin.txt"), "outil_inconnu"),
        (call("executer_sql", requete=12), "arguments_invalides"),
        (call("executer_sql"), "arguments_invalides"),
        (call("executer_sql", requete=PRODUITS, role="administrateur"), "arguments_invalides"),
        (call("calculer_indicateur", limite="beaucoup"), "arguments_invalides"),
    ],
)
def test_un_appel_invalide_revient_au_modele(gemini, appel, code):
    serveur = gemini(appel, sql(PRODUITS), text("38."))
    assert demander("Combien de produits ?")[1]["statut"] == "repondu"
    retour = serveur.requests[1].body["contents"][-1]["parts"][0]["functionResponse"]["response"]
    assert retour["code"] == code
    assert [e.code for e in evenements("refus")] == [code]


@pytest.mark.parametrize(
    ("texte", "attendu"),
    [
        ("Tout est réponse.", Brouillon("Tout est réponse.")),
        ("**Réponse** : a\n\n**Requête** : b\n**Explication** : c", Brouillon("a", "c")),
        ("**Réponse :** a **Requête SQL :** b **Explication :** c", Brouillon("a", "c")),
        ("## Answer\na\n## Query\n```sql\nb\n```\n## Explanation\nc", Brouillon("a", "c")),
        ("1. **Réponse**\na\n2. **Requête**\nb\n3. **Explication**\nc", Brouillon("a", "c")),
        ("a\n```sql\nSELECT 1\n```", Brouillon("a")),
        ("a `SELECT 1 FROM t`\n```\n-- b\nSELECT 2\n```", Brouillon("a")),
        ("a\n~~~sql\nSELECT 1\n~~~", Brouillon("a")),
        ("a SELECT c.id\nFROM clients c. b", Brouillon("a. b")),
        (
            "Un SELECT suffit. FROM est implicite.",
            Brouillon("Un SELECT suffit. FROM est implicite."),
        ),
        ("Requête lente, mais juste.", Brouillon("Requête lente, mais juste.")),
        ("Abstention : a", Brouillon("a", "", "abstention")),
        ("**Réponse** a\nPrécision : b", Brouillon("a\nb")),
    ],
)
def test_les_parties_d_un_message(texte, attendu):
    assert lire_brouillon(texte) == attendu


def test_une_question_apres_une_requete_n_est_pas_une_reponse(gemini):
    gemini(sql(PRODUITS), text("Parlez-vous des vélos seuls ?"))
    assert demander("Combien de produits ?")[1]["statut"] == "precision"


def test_un_avertissement_atteint_l_appelant(gemini):
    gemini(sql("SELECT SUM(statut = 'annulee') / COUNT(*) FROM commandes"), text("Presque rien."))
    (avertissement,) = demander("Part des annulations ?")[1]["avertissements"]
    assert "divise deux entiers" in avertissement


CANAUX = (
    "SELECT o.canal, SUM(l.quantite * l.prix_unitaire) AS ca FROM lignes_commande l "
    "JOIN commandes o ON o.id = l.commande_id WHERE o.statut = 'livree' "
    "AND o.date_commande LIKE '2025%' GROUP BY 1 ORDER BY 2 DESC"
)


def test_un_chiffre_calcule_mene_a_ses_cellules(gemini):
    ecart = "r2.ca[web] - r2.ca[boutique]"
    serveur = gemini(sql("SELEC"), sql(CANAUX), text(f"Le {{r2.canal[1]}} mène de {{{ecart}}}."))
    tour = dernier_tour(demander("Quel canal mène ?")[1])
    retour = serveur.requests[2].body["contents"][-1]["parts"][0]["functionResponse"]["response"]
    assert (retour["ref"], tour.reponse.split()) == (
        "r2",
        ["Le", "web", "mène", "de", "473", "553,84", "€."],
    )
    calcul = tour.provenances[-1]
    assert (calcul.calcul, [o.ligne for o in calcul.operandes]) == (ecart, [1, 2])


def test_un_calcul_tape_est_refait_mais_ne_couvre_pas_une_requete_en_echec(gemini):
    ecart = text("Le web fait 473 554 € de plus que la boutique.")
    gemini(sql(CANAUX), ecart, ecart, sql("SELECT rien FROM produits"), ecart)
    etat = demander("Quel canal mène ?")[1]
    assert [o.ligne for o in dernier_tour(etat).provenances[-1].operandes] == [1, 2]
    suite = [demander(q, conversation=etat["conversation"])[1] for q in ("L'écart ?", "Et hier ?")]
    assert [etat["statut"] for etat in suite] == ["repondu", "abstention"]


def test_un_renvoi_invalide_est_explique_au_modele(gemini):
    serveur = gemini(sql(PRODUITS), text("{r1.total} produits."), text("{r1.produits} produits."))
    assert dernier_tour(demander("Combien de produits ?")[1]).reponse == "38 produits."
    assert "colonnes : produits" in serveur.requests[-1].body["contents"][-1]["parts"][0]["text"]


def test_une_cellule_citee_n_est_pas_relue(gemini):
    valeur = "a ~~~ `b` SELECT c FROM d. **Refus** e"
    requete = f"SELECT canal || ' {valeur}' AS note FROM commandes WHERE canal = 'web' LIMIT 1"
    gemini(sql(requete), text("Note : {r1.note}, et voilà."))
    assert dernier_tour(demander("Note ?")[1]).reponse == f"Note : web {valeur}, et voilà."


def test_chaque_resultat_cite_est_garde_et_une_verification_ne_le_remplace_pas(gemini):
    gemini(
        sql(CANAUX),
        sql(PRODUITS),
        sql("SELECT DISTINCT statut FROM commandes"),
        text("Web : {r1.ca[web]}, boutique : {r1.ca[boutique]}. Il y a {r2.produits} produits."),
    )
    _, etat = demander("CA par canal, et nombre de produits ?")
    tour = dernier_tour(etat)
    assert etat["dernier_resultat"]["colonnes"] == ["canal", "ca"]
    assert (tour.requetes_montrees, tour.executions[-1].requete) == ([PRODUITS, CANAUX], CANAUX)
    assert [autre.resultat["lignes"] for autre in tour.autres_resultats] == [[[38]]]


@pytest.mark.parametrize("fin", [["Voici."], ["6318."] * 2])
def test_une_derniere_verification_n_est_pas_le_resultat(gemini, fin):
    gemini(sql(CANAUX), sql("SELECT DISTINCT statut FROM commandes"), *map(text, fin))
    assert demander("CA par canal ?")[1]["dernier_resultat"]["colonnes"] == ["canal", "ca"]


def test_une_recherche_vaine_laisse_sa_raison_a_l_abstention(gemini):
    gemini(call("rechercher_faq", question="météo"), text("**Abstention** La météo est absente."))
    texte, etat = demander("Quel temps fait-il ?")
    assert (etat["code"], "La météo est absente." in texte) == ("hors_perimetre", True)


def test_le_chiffre_de_la_question_ne_prouve_rien(gemini):
    gemini(sql("SELECT COUNT(*) AS n FROM commandes"), *[text("Oui, 6 318 commandes.")] * 2)
    tour = dernier_tour(demander("Avons-nous 6 318 commandes ?")[1])
    assert (tour.retenue, tour.reponse.split()) == (True, ["N", ":", "5", "206."])


def test_la_legende_dit_ce_que_sont_les_chiffres_quels_que_soient_les_mots(gemini):
    gemini(sql(CANAUX), text("Le web brille : {r1.ca[1]}, {r1.ca[1] - r1.ca[2]} de plus."))
    texte, etat = demander("Quel canal mène ?")
    tour = dernier_tour(etat)
    assert [" ".join(ligne.split()) for ligne in tour.legende] == [
        "Ca, somme sur prix_unitaire, quantite : 968 571,23 € (web) ; 495 017,39 € (boutique)",
        "Filtres : o.statut = 'livree' AND o.date_commande LIKE '2025%'.",
        "473 553,84 € = ca[1] - ca[2]",
    ]
    assert all(ligne in texte for ligne in tour.legende)
    assert "Chiffres tirés du résultat" in marques(tour)
    assert "Chiffres vérifiés" not in marques(tour)


def test_la_legende_d_un_indicateur_vient_du_catalogue(gemini):
    periode = {"debut": "2025-01-01", "fin": "2025-12-31"}
    filtre = {"axe": "canal", "valeurs": ["web"]}
    demande = {"mesures": ["chiffre_affaires"], "periodes": [periode], "filtres": [filtre]}
    gemini(call("calculer_indicateur", **demande), text("Nous avons fait {r1.chiffre_affaires}."))
    chiffre, portee = dernier_tour(demander("Et le web ?")[1]).legende
    assert " ".join(chiffre.split()) == "Chiffre d'affaires : 968 571,23 €"
    assert "du 1er janvier 2025 au 31 décembre 2025" in portee
    assert "web" in portee.lower()

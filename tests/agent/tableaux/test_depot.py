"""Rights, concurrent edits, limits, erasure and retention, on each kind of store."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from agent import lecons
from agent.atelier import conservation, effacement
from agent.tableaux import depot
from agent.tableaux.tuile import Tuile
from audit.contexte import Contexte
from audit.journal import integrite, stockage
from data.erreurs import ErreurVigie, Refus
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.audit.test_effacement import tout_le_stockage
from tests.outillage.agent import evenements
from tests.outillage.tableaux import ALICE, BOB, YANN, lire, tableau_de

NOVEMBRE = date(2026, 11, 1)


def mot(texte):
    return Tuile(genre="commentaire").commentee(texte, NOVEMBRE)


def textes(tableau):
    return [tuile.texte(NOVEMBRE) for tuile in depot.ouvrir(ALICE, tableau.id).tuiles]


def titres(qui):
    return [tableau.titre for tableau in depot.lister(qui)]


def test_un_tableau_est_prive_puis_ouvert_aux_roles_choisis(magasin):
    tableau, administrateur = tableau_de(), Utilisateur("ines", "administrateur")
    for autre in (BOB, YANN, administrateur):
        assert "Revue" not in titres(autre)
        with pytest.raises(Refus, match="n'existe pas"):
            depot.ajouter(autre, tableau, mot("non"))
    depot.partager(ALICE, tableau, {"analyste": "modifier", "analyste_bretagne": "lire"})
    tableau = depot.ouvrir(BOB, tableau.id)
    depot.ajouter(BOB, tableau, mot("de Bob"))
    for interdit in (
        lambda: depot.ajouter(YANN, tableau, mot("de Yann")),
        lambda: depot.partager(BOB, tableau, {}),
        lambda: depot.renommer(BOB, tableau, "À moi"),
        lambda: depot.supprimer(BOB, tableau),
    ):
        with pytest.raises(Refus, match="Demandez-le à alice"):
            interdit()
    assert textes(tableau) == ["de Bob"]
    assert [e.code for e in evenements("refus")] == ["tableau_inconnu"] * 3 + ["acces_refuse"] * 4
    depot.supprimer(administrateur, tableau)
    assert "Revue" not in titres(ALICE)
    assert [e.action for e in evenements("tableau")] == ["cree", "partage", "modifie", "supprime"]


def test_sans_la_source_un_role_ne_sait_rien_du_tableau(regler):
    regler("[roles.stagiaire]")
    tableau, lea = tableau_de(partages={"stagiaire": "lire"}), Utilisateur("lea", "stagiaire")
    assert titres(lea) == ["Revue"]
    regler("sources = {}")
    assert titres(lea) == []
    for chercher, nom in ((depot.ouvrir, tableau.id), (depot.trouver, tableau.id)):
        with pytest.raises(Refus) as refus:
            chercher(lea, nom)
        assert "Revue" not in str(refus.value)
    for role in ("stagiaire", "auditeur", "inconnu"):
        with pytest.raises(ErreurVigie, match="ne peut pas lire cette source"):
            depot.partager(ALICE, tableau, {role: "lire"})


def test_deux_personnes_ne_defont_rien_l_une_de_l_autre(magasin):
    tableau = tableau_de(partages={"analyste": "modifier"})
    with ThreadPoolExecutor(4) as fils:
        list(fils.map(lambda texte: depot.ajouter(BOB, tableau, mot(texte)), "abcdabcd"))
    assert sorted(textes(tableau)) == list("abcd")
    premiere, *_, derniere = depot.ouvrir(ALICE, tableau.id).tuiles
    depot.remplacer(BOB, tableau, premiere, premiere.commentee("de Bob", NOVEMBRE))
    depot.deplacer(ALICE, tableau, derniere, 0)
    depot.partager(ALICE, tableau, {})
    for perime in (
        lambda: depot.remplacer(ALICE, tableau, premiere, premiere.commentee("non", NOVEMBRE)),
        lambda: depot.retirer(ALICE, tableau, premiere),
        lambda: depot.partager(ALICE, tableau, tableau.partages | {"analyste_bretagne": "lire"}),
    ):
        with pytest.raises(ErreurVigie, match="entre-temps"):
            perime()
    assert textes(tableau)[:2] == [derniere.texte(NOVEMBRE), "de Bob"]


def test_le_commentaire_d_un_mois_ne_vaut_pas_pour_le_suivant():
    tuile, decembre = mot("La grève"), date(2026, 12, 1)
    assert tuile.texte(decembre) == ""
    tuile = tuile.commentee("Hors taxes", decembre, tous_les_mois=True)
    assert [tuile.texte(mois) for mois in (NOVEMBRE, decembre)] == ["La grève", "Hors taxes"]


def test_les_limites_sont_dites_et_rien_n_est_perdu(magasin):
    tableau = tableau_de()
    depot.ajouter(ALICE, tableau, *(mot(f"n\0{rang}") for rang in range(depot.TUILES_MAX)))
    tuile = depot.ouvrir(ALICE, tableau.id).tuiles[0]
    for message, action in {
        "au plus 40": lambda: depot.ajouter(ALICE, tableau, mot("de trop")),
        "4.000": lambda: depot.remplacer(ALICE, tableau, tuile, mot("a" * 4001)),
        "120": lambda: depot.renommer(ALICE, tableau, "a" * 121),
        "vide": lambda: depot.creer(ALICE, "ventes", " \n"),
        "déjà": lambda: depot.creer(ALICE, "ventes", " REVUE"),
    }.items():
        with pytest.raises(ErreurVigie, match=message):
            action()
    assert textes(tableau) == [f"n{rang}" for rang in range(40)]


def test_le_tableau_de_la_demo_supprime_ne_revient_pas(magasin):
    depot.partager(utilisateur_local(), *depot.lister(utilisateur_local()), {})
    (demo,) = depot.lister(utilisateur_local())
    depot.supprimer(utilisateur_local(), demo)
    stockage.fermer()
    assert titres(utilisateur_local()) == []


def test_un_nom_efface_quitte_les_tableaux_et_les_choix_retenus(magasin, dossier):
    nom = "Zoé Quillivic"
    sql = f"SELECT COUNT(*) AS n FROM clients WHERE ville <> '{nom}'"
    tableau = tableau_de(sql, "CA de novembre", titre=f"Dossier {nom}")
    depot.ajouter(ALICE, tableau, mot(f"Vu avec {nom.upper()}.").avec(titre=f"Avis de {nom}"))
    for dit in (f"prime {nom}", "recettes"):
        lecons.retenir(Contexte(ALICE, "ventes"), dit, "chiffre_affaires")
    lire(tableau)

    nombres = effacement.effacer(utilisateur_local(), nom, "Sa demande").nombres

    assert (nombres["tableaux"], nombres["lecons"]) == (1, 1)
    assert b"uillivic" not in tout_le_stockage(magasin, dossier)
    assert [lecon.mot for lecon in lecons.siennes(Contexte(ALICE, "ventes"))] == ["recettes"]
    assert "Dossier [efface]" in titres(ALICE)
    amputee, intacte, commentaire = lire(tableau, "2026-11")
    assert (amputee.code, amputee.tour) == ("tuile_illisible", None)
    assert intacte.tour.resultat["lignes"] == [[pytest.approx(203_469.56)]]
    assert (commentaire.titre, commentaire.texte) == ("Avis de [efface]", "Vu avec [efface].")
    integrite.verifier()


def test_seuls_les_tableaux_que_plus_personne_n_ouvre_sont_purges(magasin, regler, monkeypatch):
    lu, _oublie = tableau_de(titre="Lu"), tableau_de("CA de novembre", titre="Oublié")
    regler("[audit]\nretention_tableaux_jours = 30")
    maintenant = time.time()
    monkeypatch.setattr(time, "time", lambda: maintenant + 20 * 86_400)
    lire(lu)
    monkeypatch.setattr(time, "time", lambda: maintenant + 40 * 86_400)
    assert conservation.purger(utilisateur_local()) == {"tableaux": 2}  # With the demo's.
    assert titres(ALICE) == ["Lu"]

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from audit.consultation import recherche, revue, synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import journal
from audit.journal.evenements import (
    AvisDonne,
    DemandeRefusee,
    ExportRealise,
    ModeleAppele,
    QuestionPosee,
    ReponseRetenue,
    RequeteExecutee,
    ServiceAppele,
)
from audit.journal.tables import BLOC
from data.erreurs import ErreurVigie, Refus
from tests.outillage.journal import AUDITEUR, contexte, falsifier, histoire, inscrire_a

MIDI = datetime(2025, 3, 10, 12, tzinfo=UTC)
JOUR = timedelta(1)


def requete(sql, **champs):
    fixes = {"origine": "modele", "lignes": 1, "empreinte_resultat": "", "duree_ms": 1}
    return RequeteExecutee(sql_propose=sql, sql_execute=sql, **fixes, **champs)


def refus(code, **champs):
    return DemandeRefusee(code=code, message="Non.", origine="modele", sql_propose="x", **champs)


@pytest.fixture
def activite(magasin):
    masque = {"tables": ("clients",), "colonnes_masquees": ("clients.nom",)}
    histoires = [
        (
            contexte(),
            histoire("Crème brûlée", requete("SELECT prix_unitaire", tables=("produits",))),
        ),
        (contexte("bob"), histoire("Salaires", refus("table_inconnue"), statut="refus")),
        (
            contexte("bob"),
            histoire("Fiches", refus("colonne_masquee", **masque), requete("y", **masque)),
        ),
        (contexte(source="rh"), histoire("Total", ReponseRetenue(code="sans_preuve", texte="12"))),
        (contexte(), [QuestionPosee(question="Interrompue")]),
    ]
    for rang, (ou, evenements) in enumerate(histoires):
        inscrire_a(MIDI + rang * JOUR, ou, *evenements)


def test_chaque_filtre_retrouve_ses_questions(activite):
    cas = [
        ({}, "Interrompue Total Fiches Salaires Crème"),
        ({"debut": MIDI + JOUR, "fin": MIDI + 3 * JOUR}, "Fiches Salaires"),
        ({"debut": MIDI + 9 * JOUR}, ""),
        ({"utilisateur": "bob"}, "Fiches Salaires"),
        ({"source": "rh"}, "Total"),
        ({"issue": "refus"}, "Salaires"),
        ({"issue": "retenue"}, "Total"),
        ({"regle": "colonne_masquee", "issue": "repondu"}, "Fiches"),
        ({"table": "produits"}, "Crème"),
        ({"colonne": "clients.nom"}, "Fiches"),
        ({"texte": "BRULEE creme"}, "Crème"),
        ({"texte": "salaire"}, "Salaires"),
        ({"texte": "prix_unitaire"}, "Crème"),
        ({"texte": "interr*"}, "Interrompue"),
        ({"texte": "crème salaires"}, ""),
        ({"texte": "\" OR 'x' NEAR( & !:* \\"}, ""),
    ]
    for criteres, attendu in cas:
        entrees = recherche.chercher(FiltreDuJournal(questions=True, **criteres)).entrees
        assert [e.evenement.question.split()[0] for e in entrees] == attendu.split(), criteres


def test_les_pages_et_les_lots_ne_perdent_ni_ne_doublent_rien(magasin, monkeypatch):
    monkeypatch.setattr(recherche, "HORIZON", 6)
    monkeypatch.setattr(recherche, "_LOT", 3)
    journal.inscrire(contexte(), *(QuestionPosee(question="ok") for _ in range(10)))
    filtre = FiltreDuJournal(texte="ok", debut=MIDI)
    pages = [recherche.chercher(filtre, numero, 4) for numero in (1, 2, 3, 99)]
    assert [[e.id for e in p.entrees] for p in pages] == [
        [10, 9, 8, 7],
        [6, 5, 4, 3],
        [2, 1],
        [2, 1],
    ]
    assert [(p.total, p.exact) for p in pages[:2]] == [(6, False), (10, True)]
    assert [entree.id for entree in recherche.parcourir(filtre)] == list(range(1, 11))
    assert [recherche.depasse(filtre, nombre) for nombre in (9, 10)] == [True, False]


def test_une_recherche_traverse_les_blocs_de_numeros(magasin, monkeypatch):
    monkeypatch.setattr(recherche, "_LOT", 2)
    numeros = [1, BLOC - 1, BLOC, 2 * BLOC, 5 * BLOC + 3, 40 * BLOC]
    for rang, numero in enumerate(numeros[1:], 1):
        inscrire_a(
            MIDI + rang * JOUR, contexte(), *[QuestionPosee(question="ok")] * (1 + (rang == 1))
        )
        falsifier(
            f"UPDATE evenements SET id = {numero} WHERE id = (SELECT MAX(id) FROM evenements)"
        )
    if magasin == "sqlite":
        falsifier("INSERT INTO recherche (recherche) VALUES ('rebuild')")
    for filtre, attendus in (
        (FiltreDuJournal(), numeros),
        (FiltreDuJournal(texte="ok"), numeros),
        (FiltreDuJournal(texte="ok", debut=MIDI + 2 * JOUR, fin=MIDI + 5 * JOUR), numeros[2:5]),
    ):
        assert [entree.id for entree in recherche.parcourir(filtre)] == attendus
        assert [entree.id for entree in recherche.chercher(filtre).entrees] == attendus[::-1]


def test_la_synthese_compte_ce_que_les_listes_montrent(activite):
    ensemble = synthese.vue_d_ensemble(FiltreDuJournal(fin=MIDI + 4.5 * JOUR), UTC)
    chronologie = ensemble.chronologie
    assert [t.nombre for t in chronologie.totaux["question"]] == [1] * 5
    assert [t.nombre for t in chronologie.totaux["question_refusee"]] == [0, 1, 0, 0, 0]
    assert ensemble.retenues == 1
    assert set(ensemble.par_regle) == {"table_inconnue", "colonne_masquee"}
    assert {qui: t.nombre for qui, t in ensemble.par_utilisateur.items()} == {"bob": 2}
    assert synthese.masques(FiltreDuJournal()) == [
        synthese.AccesAuMasque("clients.nom", "bob", 1, 1)
    ]
    assert synthese.masques(FiltreDuJournal(utilisateur="alice")) == []
    valeurs = synthese.valeurs_de_filtre()
    assert (valeurs["utilisateur"], valeurs["source"]) == (["alice", "bob"], ["rh", "ventes"])


@pytest.mark.parametrize(
    ("fuseau", "attendu"),
    [("UTC", {10: 2}), ("Asia/Kathmandu", {10: 1, 11: 1}), ("Pacific/Auckland", {11: 2})],
)
def test_les_jours_sont_ceux_du_lecteur(dossier, fuseau, attendu):
    for minutes in (14, 16):  # It is midnight in Kathmandu at 18:15 UTC.
        inscrire_a(MIDI.replace(hour=18, minute=minutes), contexte(), QuestionPosee(question="?"))
    jours = synthese.chronologie(
        FiltreDuJournal(fin=MIDI + 5 * JOUR), ZoneInfo(fuseau), ["question"]
    )
    comptes = zip(jours.debuts, jours.totaux["question"], strict=True)
    assert {debut.day: t.nombre for debut, t in comptes if t.nombre} == attendu


@pytest.mark.parametrize(
    ("jours", "pas"), [(0.25, "heure"), (30, "jour"), (200, "semaine"), (500, "mois")]
)
def test_le_pas_suit_la_duree(dossier, jours, pas):
    inscrire_a(MIDI, contexte(), QuestionPosee(question="?"))
    filtre = FiltreDuJournal(fin=MIDI + jours * JOUR)
    chronologie = synthese.chronologie(filtre, ZoneInfo("Europe/Paris"), ["question"])
    assert (chronologie.pas, chronologie.total("question").nombre) == (pas, 1)


def test_des_refus_rapproches_font_ressortir_leur_auteur(magasin):
    for jour in range(5):
        inscrire_a(MIDI + jour * JOUR, contexte("distrait"), refus("syntaxe"))
    journal.inscrire(contexte("curieux"), *map(refus, ("table_inconnue", "syntaxe", "syntaxe")))
    ensemble = synthese.vue_d_ensemble(FiltreDuJournal(), UTC)
    assert (list(ensemble.par_utilisateur), ensemble.insistants) == (
        ["curieux", "distrait"],
        {"curieux"},
    )


def test_les_questions_sans_reponse_sont_groupees(magasin):
    for qui, question, mots in [
        ("alice", "Marge par mois", ("marge",)),
        ("bob", "Les marges en 2025", ("Marges",)),
        ("bob", "Horaires du magasin ?", ()),
    ]:
        journal.inscrire(
            contexte(qui), *histoire(question, statut="abstention", mots_incompris=mots)
        )
    sujets = synthese.sujets_sans_reponse(FiltreDuJournal())
    assert [(s.derniere.evenement.question, s.questions, s.utilisateurs) for s in sujets] == [
        ("Les marges en 2025", 2, 2),
        ("Horaires du magasin ?", 1, 1),
    ]
    assert recherche.chercher(FiltreDuJournal(sujet=sujets[0].cle)).total == 2


def test_les_sorties_omettent_le_modele_local(magasin):
    for modele in ("local", "distant"):
        journal.inscrire(contexte(modele=modele), ModeleAppele(lignes_envoyees=50))
    journal.inscrire(
        contexte(),
        ExportRealise(objet="resultat", format="csv", lignes=7),
        ServiceAppele(point="GET /a", issue="ok", duree_ms=10),
        ServiceAppele(point="GET /a", issue="panne", duree_ms=30),
    )
    sorties = synthese.sorties(FiltreDuJournal())
    assert {nom: t.lignes for nom, t in sorties.modeles.items()} == {"distant": 50}
    assert sorties.exports.lignes == 7
    assert [(s.issues, s.duree_moyenne_ms) for s in sorties.services] == [
        ({"ok": 1, "panne": 1}, 20)
    ]


def test_le_dernier_verdict_compte(magasin):
    un, deux, trois, quatre = journal.inscrire(contexte(), *[refus("syntaxe")] * 4)
    assert revue.bilan(FiltreDuJournal()).taux_a_tort is None
    for numero, verdict in [
        (un, "justifie"),
        (un, "a_tort"),
        (deux, "justifie"),
        (trois, "a_examiner"),
    ]:
        revue.revoir(AUDITEUR, numero, verdict, "Vu.")
    bilan = revue.bilan(FiltreDuJournal())
    assert (bilan, bilan.taux_a_tort) == (revue.RefusParVerdict(1, 1, 1, 1), 0.5)
    for verdict, numero in (("a_revoir", quatre), ("a_tort", un)):
        page = recherche.chercher(FiltreDuJournal(types=("refus",), verdict=verdict))
        assert [entree.id for entree in page.entrees] == [numero]


def test_seul_un_auditeur_revoit_et_seulement_un_refus(dossier):
    question, numero = journal.inscrire(contexte(), QuestionPosee(question="?"), refus("syntaxe"))
    with pytest.raises(Refus):
        revue.revoir(contexte().utilisateur, numero, "a_tort")
    with pytest.raises(ErreurVigie, match="ne s'y prête pas"):
        revue.revoir(AUDITEUR, question, "a_tort")


def test_la_recherche_passe_du_singulier_au_pluriel_mais_pas_de_rien_a_tout(magasin):
    for question in ("CA par canal", "Travaux et niveaux", "Sales by category"):
        journal.inscrire(contexte(), QuestionPosee(question=question))
    cas = {"canaux": [1], "travail": [2], "niveau": [2], "categories": [3], "?": [], "*": []}
    for texte, attendu in cas.items():
        assert [
            e.id for e in recherche.chercher(FiltreDuJournal(texte=texte)).entrees
        ] == attendu, texte


def test_seul_le_dernier_avis_sur_une_reponse_compte(magasin):
    journal.inscrire(contexte(), AvisDonne(positif=True), AvisDonne(positif=False))
    assert synthese.avis(FiltreDuJournal()) == (0, 1)
    journal.inscrire(contexte(), AvisDonne(positif=True))
    assert synthese.avis(FiltreDuJournal()) == (1, 1)


def test_un_verdict_envoye_deux_fois_ne_compte_qu_une(magasin):
    journal.inscrire(contexte(), refus("syntaxe"))
    for verdict, commentaire in (
        ("a_tort", "Vu"),
        ("a_tort", "Vu"),
        ("a_tort", ""),
        ("justifie", ""),
    ):
        revue.revoir(AUDITEUR, 1, verdict, commentaire)
    assert recherche.chercher(FiltreDuJournal(types=("revue",))).total == 2

"""One detector decides what the log redacts and which columns start masked."""

import random

import pytest
from stdnum import luhn

from audit.journal.caviardage.motifs import caviarder_texte
from tests.outillage.fichiers import lecture

BCRYPT = "$2b$12$" + "aB3./" * 10 + "xyz"
IDENTIFIANTS = [
    ("2 95 10 99 126 111 93", "[secu]"),
    ("295109912611193", "[secu]"),
    ("2951099126111 93", "[secu]"),
    ("2.95.10.99.126.111", "[secu]"),
    ("253072B07300470", "[secu]"),
    ("1 85 05 78 006 084 / 00", "[secu]"),
    ("536-90-4399", "[secu]"),
    ("4111 1111 1111 1111", "[carte]"),
    ("5555555555554444", "[carte]"),
    (BCRYPT, "[secret]"),
    ("$argon2id$v=19$m=65536,t=3,p=4$c29tZXNhbHQ$RdescudvJCsgt3ub", "[secret]"),
    ("pbkdf2_sha256$600000$sel$" + "Ab1+" * 10, "[secret]"),
    ("ghp_" + "x" * 36, "[secret]"),
    ("lea@exemple.fr", "[email]"),
    ("06 12 34 56 78", "[tel]"),
    ("BE68 5390 0754 7034", "[iban]"),
]


def masquee(nom, valeurs):
    contenu = f"n;{nom}\n" + "".join(f"{rang};{v}\n" for rang, v in enumerate(valeurs))
    return lecture(contenu, ligne_entete=1).tables[0].colonnes[1].sensible


@pytest.mark.parametrize(("valeur", "marque"), IDENTIFIANTS)
def test_ce_que_le_journal_retire_masque_aussi_une_colonne(valeur, marque):
    assert caviarder_texte(f"voir {valeur} puis 3") == f"voir {marque} puis 3"
    assert masquee("x", [valeur])
    assert masquee("Note", ["à revoir"] * 1501 + [f"voir {valeur}"] + ["livré"] * 1500)


@pytest.mark.parametrize(
    ("nom", "valeurs"),
    [
        ("Mot de passe", ["soleil", "azerty"]),
        ("userPassword", ["soleil"]),
        ("password_hash", ["5f4dcc3b5aa765d61d8327deb882cf99"]),
        ("hash", ["5f4dcc3b5aa765d61d8327deb882cf99"]),
        ("reset_token", ["tok_8fk2ma", "tok_91kd02"]),
        ("api_key", ["abc"]),
        ("Code PIN", ["1234", "9876"]),
        ("N° sécu", ["1850578006084"]),
        ("Sécurité sociale", ["1850578006084"]),
        ("SSN", ["536904399"]),
        ("card_number", ["4111111111111112"]),
    ],
)
def test_un_secret_sans_forme_se_reconnait_a_son_nom(nom, valeurs):
    assert masquee(nom, valeurs)


def numeros(debut, longueur, cle=False):
    hasard = random.Random(longueur)
    tires = [debut + "".join(hasard.choices("0123456789", k=longueur)) for _ in range(600)]
    return [numero + luhn.calc_check_digit(numero) * cle for numero in tires]


@pytest.mark.parametrize(
    ("nom", "valeurs"),
    [
        ("SIRET", numeros("3", 12, cle=True)),
        ("IMEI", numeros("35", 12, cle=True)),
        ("Référence", numeros("4", 15)),
        ("Colis", numeros("1", 14)),
        ("Libellé", [f"VIR REF {numero}" for numero in numeros("5", 15)]),
        ("EAN", numeros("3", 12)),
        ("Compte", ["01.001.00012", "01.002.00013"]),
        ("Détail", ["5 @ 3.50", "2@4.10"]),
        ("input_tokens", ["120000000", "45"]),
        ("password_changed_at", ["hier"]),
        ("Sécurité sociale", ["120,50", "98,10"]),
        ("Carte bancaire", ["120,50", "98,10"]),
        ("Session", ["Printemps-2026", "Automne-2026"]),
        ("Sel", ["fin", "gros"]),
    ],
    ids=lambda valeur: valeur if isinstance(valeur, str) else "",
)
def test_une_colonne_ordinaire_reste_lisible(nom, valeurs):
    assert not masquee(nom, valeurs)

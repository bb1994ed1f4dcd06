"""Keeps the manual's examples, settings, codes and links true."""

import ast
import os
import re
import shutil
import tomllib

import pytest
from pydantic import BaseModel

from data import configuration
from data.configuration import Configuration, Limites
from tests.outillage.agent import demander
from tests.outillage.manuel import jouer
from tests.outillage.serveur import RACINE
from vigie.ligne_de_commande import vigie

PAGES = {f.name: f.read_text("utf-8") for f in (RACINE / "README.md", *RACINE.glob("docs/*.md"))}
MANUEL = "\n".join(PAGES.values())
PAQUETS = ("agent", "audit", "data", "garde_fous", "pages", "vigie")
SOURCES = [f.read_text("utf-8") for paquet in PAQUETS for f in (RACINE / paquet).rglob("*.py")]


def blocs(langage, texte=MANUEL):
    return re.findall(rf"^```{langage}\n(.*?)^```", texte, re.MULTILINE | re.DOTALL)


def premiers_arguments(*fonctions):
    return {
        appel.args[0].value
        for source in SOURCES
        for appel in ast.walk(ast.parse(source))
        if isinstance(appel, ast.Call) and getattr(appel.func, "id", "") in fonctions
        if appel.args and isinstance(appel.args[0], ast.Constant)
    }


def absents(noms):
    assert noms
    return sorted(nom for nom in noms if not re.search(rf"[`\[.\n ]{nom}(?:`|\]| =|=|\.)", MANUEL))


def test_chaque_refus_est_explique():
    codes = premiers_arguments("Refus", "RequeteRefusee", "PanneDuModele", "_passagere")
    assert absents(codes) == []


def test_chaque_variable_est_expliquee():
    assert absents(premiers_arguments("variable")) == []


def test_chaque_reglage_est_explique():
    modeles = [
        m for m in vars(configuration).values() if isinstance(m, type) and issubclass(m, BaseModel)
    ]
    assert absents({cle for modele in modeles for cle in modele.model_fields}) == []


def test_chaque_commande_est_expliquee():
    assert [nom for nom in vigie.commands if f"`vigie {nom}" not in PAGES["cli.md"]] == []


def test_les_limites_montrees_sont_celles_par_defaut():
    exemples = map(tomllib.loads, blocs("toml", PAGES["models.md"]))
    (limites,) = (exemple["limites"] for exemple in exemples if "limites" in exemple)
    assert limites == Limites().model_dump(exclude_none=True)


def test_les_exemples_de_configuration_sont_valides():
    exemples = [tomllib.loads(bloc) for bloc in blocs("toml")]
    reglages = [e for e in exemples if set(e) - {"format"} <= set(Configuration.model_fields)]
    assert len(reglages) > 3
    for exemple in reglages:
        for source in exemple.get("sources", {}).values():
            source.update({} if {"base", "base_env"} & set(source) else {"base": "exemple.db"})
        Configuration.model_validate(exemple)


@pytest.mark.parametrize("exemple", blocs("python", PAGES["cli.md"]), ids=lambda e: e.split()[-1])
def test_les_exemples_python_tournent(dossier, exemple):
    exec(exemple, {})


@pytest.mark.skipif(os.name != "posix", reason="the manual's commands are those of sh")
@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in PAGES[page]])
def test_les_commandes_donnent_ce_qui_est_ecrit(dossier, tmp_path, monkeypatch, page):
    shutil.copytree(RACINE / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VIGIE_LANGUE", "en")
    monkeypatch.setenv("LOGNAME", "camille")
    assert not (ecarts := "\n".join(jouer(PAGES[page]))), ecarts


def test_les_questions_du_guide_ont_une_reponse(dossier):
    questions = re.findall(r"\| `([^`]+)` \|$", PAGES["analyst.md"], re.MULTILINE)
    assert [demander(question)[1]["statut"] for question in questions] == ["repondu"] * 6


def test_la_demonstration_se_deroule_comme_ecrit(dossier):
    conversation, statuts = None, []
    for question in re.findall(r"^\| ?\d? \| `([^`]+)` \|", PAGES["demo.md"], re.MULTILINE):
        _, etat = demander(question, conversation=conversation)
        conversation = etat["conversation"]
        statuts.append(etat["statut"])
    assert statuts == ["repondu", "repondu", "precision", "repondu", "refus"]


@pytest.mark.parametrize("page", PAGES)
def test_les_liens_aboutissent(page):
    dossier = RACINE if page == "README.md" else RACINE / "docs"
    for chemin, ancre in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        cible = dossier / (chemin or page)
        assert cible.exists(), chemin
        if ancre:
            titres = re.findall(r"^#+ (.*)", cible.read_text("utf-8"), re.MULTILINE)
            assert ancre in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titres]

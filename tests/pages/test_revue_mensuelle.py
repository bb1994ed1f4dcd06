"""A controller's whole review in a browser, two months running, against figures from pandas."""

import re
from datetime import date
from io import BytesIO

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from audit.consultation.reference import export_de
from tests.outillage import gestion
from tests.outillage.navigateur import au_repos, poser
from tests.pages.test_tableaux import TUILES, choisir, cliquer, valider

pytestmark = pytest.mark.navigateur

CA = "Montant HT (€)"
VENTES, BUDGET = gestion.ventes(date(2026, 11, 30)), gestion.budget()
MOIS = VENTES["Date pièce"].dt.to_period("M")
OCTOBRE, NOVEMBRE = pd.Period("2026-10"), pd.Period("2026-11")
QUESTIONS = (
    "CA d'octobre vs M-1, N-1 et budget",
    "cumul à fin octobre vs N-1",
    "réalisé vs budget par région en octobre",
    "CA par région et par article en octobre",
    "CA par mois en 2026 vs 2025",
    "Pourquoi le CA par article a-t-il baissé en octobre ?",
)
_CHIFFRE = re.compile(r"([+−-]?\d{1,3}(?:[\u202f\u00a0]\d{3})*(?:,\d+)?)\u00a0[€%]")


def fichier(nom, table):
    return {"name": nom, "mimeType": "text/csv", "buffer": gestion.en_csv(table).encode()}


def export_du(mois):
    return fichier(f"factures_{mois}.csv", ventes(mois))


def ventes(debut, fin=None):
    return VENTES[MOIS.between(debut, fin or debut)]


def ca(debut, fin=None):
    return ventes(debut, fin)[CA].sum()


def ecarts(valeur, reference):
    return [valeur - reference, *([100 * (valeur - reference) / reference] if reference else [])]


def attendus(mois):
    """For each tile, every amount and rate that it shows: in order, or by row."""
    prevus = BUDGET[BUDGET["Mois"] == mois.strftime("%m/%Y")].set_index("Région")["Budget CA (€)"]
    janvier, lignes, reel = mois - (mois.month - 1), ventes(mois), ca(mois)
    cumul, passe = ca(janvier, mois), ca(janvier - 12, mois - 12)
    references = (ca(mois - 1), ca(mois - 12), prevus.sum())
    faces = pd.concat([lignes.groupby("Région")[CA].sum(), prevus], axis="columns").fillna(0)
    faces.loc["Total"] = faces.sum()
    croise = lignes.pivot_table(CA, "Région", "Article", "sum", margins=True, margins_name="Total")
    serie = {m: (ca(m - 12), ca(m)) for m in pd.period_range(janvier, mois)}
    avant, apres = (ventes(m).groupby("Article")[CA].sum() for m in (mois - 1, mois))
    return [
        [reel, *(n for r in references for n in (*ecarts(reel, r), r))],
        [cumul, *ecarts(cumul, passe), passe],
        {nom: [a, b, *ecarts(a, b)] for nom, (a, b) in faces.iterrows()},
        {nom: sorted(ligne.dropna()) for nom, ligne in croise.iterrows()},
        [[b, a, *ecarts(a, b)] for b, a in (*serie.values(), (passe, cumul))],
        {nom: [avant[nom], apres[nom], apres[nom] - avant[nom]] for nom in apres.index},
    ]


def effets(mois):
    avant, apres = (ventes(m).groupby("Article")[[CA, "Qté"]].sum() for m in (mois - 1, mois))
    volume = (apres["Qté"].sum() / avant["Qté"].sum() - 1) * avant[CA].sum()
    prix = (apres[CA] - apres["Qté"] * avant[CA] / avant["Qté"]).sum()
    return [volume, prix, ca(mois) - ca(mois - 1) - volume - prix]


def chiffres(texte):
    ecrits = (re.sub(r"\s", "", n).replace(",", ".") for n in _CHIFFRE.findall(texte))
    return [float(ecrit.replace("−", "-")) for ecrit in ecrits]


def rangees(tuile):
    textes = tuile.locator("tr:has(td)").all_inner_texts()
    return {texte.partition("\t")[0]: chiffres(texte) for texte in textes}


def au_centime(attendu):
    if isinstance(attendu, dict):
        return {nom: au_centime(valeurs) for nom, valeurs in attendu.items()}
    return pytest.approx(attendu, abs=0.00501)


def verifier(tuiles, mois):
    mensuel, cumul, budget, croise, serie, parts = attendus(mois)
    assert chiffres(tuiles.nth(0).inner_text()) == au_centime(mensuel)
    assert chiffres(tuiles.nth(1).inner_text()) == au_centime(cumul)
    assert rangees(tuiles.nth(2)) == au_centime(budget)
    assert {nom: sorted(n) for nom, n in rangees(tuiles.nth(3)).items()} == au_centime(croise)
    assert [*rangees(tuiles.nth(4)).values()] == [*map(au_centime, serie)]
    assert rangees(tuiles.nth(5)) == au_centime(parts)
    dits = chiffres(tuiles.nth(5).locator(".tableau-texte").inner_text())
    assert dits[:4] == au_centime([ca(mois), ca(mois - 1), *ecarts(ca(mois), ca(mois - 1))])
    assert sorted(dits[4:-3]) == au_centime(sorted(ligne[-1] for ligne in parts.values()))
    assert dits[-3:] == au_centime(effets(mois))


def importer(page, serveur, fichiers, *, ajout=False):
    page.goto(f"{serveur}/donnees")
    page.locator("input[type=file]").set_input_files(fichiers)
    # Files that are read like an earlier one are folded away.
    options = page.get_by_role("button", name="Options de lecture", include_hidden=True)
    expect(options).to_have_count(len(fichiers))
    if ajout:
        expect(page.get_by_role("radio", name="Ajouter ces lignes")).to_be_checked()
    au_repos(page)
    cliquer(page, "Importer")
    expect(page.get_by_text("La source « factures » est prête")).to_be_visible()


def telecharger(page, nom):
    with page.expect_download() as telechargement:
        cliquer(page, nom)
    return telechargement.value.path().read_bytes()


def dessine(page, mois):
    expect(page.locator(TUILES).nth(5)).to_contain_text(f"{mois} vs")
    au_repos(page)
    return page.locator(TUILES)


def test_la_revue_d_octobre_puis_celle_de_novembre(serveur, nouvelle_page):
    page = nouvelle_page(viewport={"width": 1366, "height": 1400})
    exports = [*map(export_du, pd.period_range("2025-01", OCTOBRE))]
    importer(page, serveur, [*exports, fichier("budget_2026.csv", BUDGET)])

    au_repos(page)
    page.get_by_role("tab", name="Sources et accès").click()
    choisie = page.get_by_role("combobox", name=re.compile("Source$")).locator("visible=true")
    expect(choisie).to_have_value("Factures")
    page.get_by_role("link", name="Analyse").click()
    expect(page).to_have_url(re.compile("source=factures"))

    for rang, question in enumerate(QUESTIONS):
        page.goto(f"{serveur}/?source=factures")
        cliquer(poser(page, question), "Épingler")
        if not rang:
            page.get_by_label("Nom du tableau").fill("Suivi")
        cliquer(page.get_by_role("dialog"), "Épingler")
        expect(page.get_by_text("Épinglée à « Suivi »")).to_be_visible()
    page.goto(serveur)
    expect(page).to_have_url(re.compile("source=factures"))
    page.get_by_role("link", name="Tableaux de bord").click()
    tuiles = dessine(page, "Octobre 2026")
    page.get_by_text("Modifier", exact=True).click()
    for rang in (4, 5):
        cliquer(tuiles.nth(rang), "Régler")
        page.get_by_role("dialog").get_by_text("Les deux").click()
        valider(page)
        expect(tuiles.nth(rang).locator("table")).to_be_visible()
    cliquer(page, "Ajouter un commentaire")
    page.get_by_role("textbox", name="Commentaire").fill("Le salon a décalé des commandes.")
    valider(page)
    verifier(dessine(page, "Octobre 2026"), OCTOBRE)

    adresse = page.url
    importer(page, serveur, [export_du(NOVEMBRE)], ajout=True)
    page.goto(adresse)
    verifier(dessine(page, "Novembre 2026"), NOVEMBRE)
    expect(page.get_by_text("Le salon")).to_have_count(0)
    html, classeur = telecharger(page, "HTML"), telecharger(page, "Excel")
    choisir(page, "Mois", "Octobre 2026")
    verifier(dessine(page, "Octobre 2026"), OCTOBRE)
    expect(page.get_by_text("Le salon")).to_be_visible()

    lecteur = nouvelle_page()
    lecteur.set_content(html.decode())
    verifier(lecteur.locator("section"), NOVEMBRE)
    assert lecteur.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 3
    _synthese, budget, croise, *_autres = openpyxl.load_workbook(BytesIO(classeur))
    par_region, par_article = attendus(NOVEMBRE)[2:4]
    assert {r[0]: r[1:4] for r in budget.values if r[0] in par_region} == au_centime(
        {nom: tuple(valeurs[:3]) for nom, valeurs in par_region.items()}
    )
    cases = {r[0]: sorted(filter(None, r[1:])) for r in croise.values if r[0] in par_article}
    assert cases == au_centime(par_article)
    assert [export_de(BytesIO(f)).evenement.objet for f in (html, classeur)] == ["tableau"] * 2
    assert page.sorties == lecteur.sorties == []

import pytest
from playwright.sync_api import expect

from tests.outillage.serveur import atelier

TEXTES = [
    "![image](http://ailleurs.example/a.png) ![b](//ailleurs.example/b.png)",
    "[lien](http://ailleurs.example) <http://ailleurs.example> https://ailleurs.example/x",
    "www.ailleurs.example WWW.ailleurs.example a.b@ailleurs.example mailto:a@ailleurs.example",
    "de 12 $ à 15 $ et $x^2$ $$y$$",
    ":material/home: :streamlit: :smile: :red[rouge] :blue-badge[b] :small[s] :+1:",
    "**gras** _italique_ ~~barré~~ `code` a\\*b &amp; &#65;",
    "a -> b <- c <-> d -- e >= f <= g ~= h",
    '<img src="http://ailleurs.example/c.png"> <b>gras</b>',
    "# titre",
    "1. liste",
    "- puce",
    "> citation",
    "🚨 alerte",
    "```mermaid graph TD; A-->B ```",
]
PAGE = f"""
import streamlit as st
from pages.commun import inerte

for rang, texte in enumerate({TEXTES!r}):
    with st.container(key=f"cas_{{rang}}"):
        inerte.paragraphe(texte)
        inerte.alerte(texte)
        st.button(inerte.etiquette(texte))
        st.expander(inerte.etiquette(texte))
        st.metric(inerte.etiquette(texte), inerte.etiquette(texte))
        st.caption(inerte.etiquette(texte))
with st.container(key="temoin"):
    st.button("![image](http://temoin.example/a.png)")
"""
INTERPRETES = "img, a, .katex, strong, em, del, code, b, h1, li, blockquote, [role=img], p span"


@pytest.mark.navigateur
def test_un_texte_hostile_reste_du_texte(nouvelle_page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text(PAGE, encoding="utf-8")
    with atelier(tmp_path / "serveur.log", script=script) as url:
        page = nouvelle_page()
        page.goto(url)
        expect(page.locator(".st-key-temoin img")).to_be_attached()
        for rang, texte in enumerate(TEXTES):
            cas = page.locator(f".st-key-cas_{rang}")
            expect(cas.locator("p")).to_have_count(7)
            lus = [lu.replace("\N{WORD JOINER}", "") for lu in cas.locator("p").all_text_contents()]
            assert lus == [texte] * 7
            assert cas.locator(INTERPRETES).count() == 0, texte
    assert set(page.sorties) == {"http://temoin.example/a.png"}

"""The page's building blocks. `Markup.format` escapes every value that it is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import streamlit as st
from markupsafe import Markup

from data.formats import formater_nombre
from data.langue import _
from pages.commun import inerte
from pages.vues_audit import adresse, libelles
from pages.vues_audit.libelles import Ton


def joindre(morceaux: Iterable[str], separateur: str = "") -> Markup:
    return Markup(separateur).join(morceau for morceau in morceaux if morceau)


def bloc(classe: str, *contenu: str) -> Markup:
    return Markup('<div class="audit-{}">{}</div>').format(classe, joindre(contenu))


def icone(nom: str) -> Markup:
    return Markup('<span class="audit-icone" data-icone="{}" aria-hidden="true"></span>').format(
        nom
    )


def pastille(texte: str, ton: Ton = "neutre", symbole: str = "") -> Markup:
    return Markup('<span class="audit-pastille audit-{}">{}{}</span>').format(
        ton, symbole and icone(symbole), texte
    )


def pastille_de(noms: Mapping[str, str], code: str) -> Markup:
    return pastille(libelles.nom(noms, code), libelles.TONS.get(code, "neutre"))


def pourcentage(part: float | None) -> str:
    return "—" if part is None else formater_nombre(round(100 * part, 1), "%")


def euros(montant: float, sans_prix: int = 0) -> str:
    """`sans_prix` counts the model calls whose price is unknown."""
    if sans_prix and not montant:
        return _("Prix inconnu")
    return ("≥\N{NO-BREAK SPACE}" if sans_prix else "") + formater_nombre(montant, "€")


@dataclass(frozen=True)
class Carte:
    titre: str
    valeur: str
    detail: str = ""
    ton: Ton = "neutre"


def chiffres(*cartes: Carte) -> None:
    html = (
        bloc(
            f"chiffre audit-{carte.ton}",
            bloc("legende", carte.titre),
            bloc("valeur", carte.valeur),
            bloc("note", carte.detail),
        )
        for carte in cartes
    )
    st.html(bloc("chiffres", *html))


def titre(texte: str, detail: str = "") -> None:
    st.html(bloc("titre", Markup("<h3>{}</h3>").format(texte), bloc("note", detail)))


def vide(texte: str, conseil: str = "", symbole: str = "search_off") -> None:
    st.html(bloc("vide", icone(symbole), bloc("fort", texte), bloc("note", conseil)))


def tableau(entetes: Sequence[str], lignes: Iterable[Sequence[str | int]], textes: int = 1) -> None:
    """Columns after the first `textes` hold figures."""

    def rangee(balise: str, cellules: Sequence[str | int]) -> Markup:
        html = (
            Markup('<{0} class="{1}">{2}</{0}>').format(
                balise,
                "audit-nombre" if rang >= textes else "",
                formater_nombre(cellule) if isinstance(cellule, int) else cellule,
            )
            for rang, cellule in enumerate(cellules)
        )
        return Markup("<tr>{}</tr>").format(joindre(html))

    corps = joindre(rangee("td", ligne) for ligne in lignes)
    table = Markup("<table><thead>{}</thead><tbody>{}</tbody></table>")
    st.html(bloc("tableau", table.format(rangee("th", entetes), corps)))


def lien(cle: str, contenu: Markup, libelle: str, **destination: object) -> None:
    """A block that changes the URL when clicked: an invisible, labelled button covers it."""
    with st.container(key=f"audit_lien_{cle}", gap=None):
        st.html(contenu)
        st.button(
            inerte.etiquette(libelle[:120]),
            key=f"audit_bouton_{cle}",
            on_click=adresse.ecrire,
            kwargs=destination,
        )


def barre(libelle: str, nombre: int, maximum: int, ton: Ton) -> Markup:
    jauge = Markup('<div class="audit-jauge audit-{}"><i style="width:{:.1f}%"></i></div>')
    return bloc(
        "barre",
        bloc("coupe", libelle),
        jauge.format(ton, 100 * nombre / max(maximum, 1)),
        bloc("nombre", formater_nombre(nombre)),
    )


def fiche(champs: Iterable[tuple[str, str]]) -> Markup:
    return bloc("fiche", *(bloc("note", nom) + bloc("texte", v) for nom, v in champs if v))

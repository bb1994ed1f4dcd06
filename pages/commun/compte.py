"""The visitor's corner of the sidebar (name, role, language), and the closed-door screen."""

from urllib.parse import quote, unquote

import streamlit as st

from audit.identite import ConnexionRequise, Identite
from data.configuration import configuration
from data.erreurs import ErreurVigie, Refus
from data.langue import LANGUES, N_, Langue, _, langue_courante, langue_de
from data.texte import libelle
from pages.commun import inerte

# Each names a cookie and the session's copy of it: a session only sees the cookies it began with.
_LANGUE, _ROLE = "vigie_langue", "vigie_role"
_A_RETENIR = "vigie_choix"
CLES_DU_COMPTE = {_LANGUE, _ROLE, _A_RETENIR}
# The language is remembered for a year, the role until the browser closes.
_DUREES = {_LANGUE: "; max-age=31536000", _ROLE: ""}
_TITRES = {
    "analyste": N_("Analyste"),
    "auditeur": N_("Auditeur"),
    "administrateur": N_("Administrateur"),
}


def langue_choisie() -> Langue:
    locale = _choix(_LANGUE) or st.context.locale
    return langue_de(locale) if locale else langue_courante()


def role_choisi() -> str:
    """A wish that the browser sends: `Identite.utilisateur` decides."""
    return _choix(_ROLE)


def titre_du_role(nom: str) -> str:
    role = configuration().tous_les_roles.get(nom)
    return (role and role.titre) or (_(_TITRES[nom]) if nom in _TITRES else libelle(nom))


def afficher_compte(personne: Identite | None) -> None:
    with st.sidebar.container(key="vigie_compte", gap="xsmall"):
        if personne:
            _afficher_role(personne)
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            st.segmented_control(
                _("Langue"),
                LANGUES,
                format_func=str.upper,
                required=True,
                label_visibility="collapsed",
                key=_lier(_LANGUE, langue_courante()),
                on_change=_retenir,
                args=(_LANGUE,),
            )
            connecte = st.user.get("is_logged_in")
            if connecte and st.button(
                _("Se déconnecter"), type="tertiary", icon=":material/logout:"
            ):
                st.logout()
        _ecrire_cookie()


def afficher_porte_close(cause: ErreurVigie) -> None:
    with (
        st.container(horizontal_alignment="center"),
        st.container(border=True, width=520, key="vigie_porte"),
    ):
        if isinstance(cause, ConnexionRequise):
            st.header(_("Bienvenue dans Vigie"), anchor=False)
            inerte.paragraphe(str(cause))
            if st.button(_("Se connecter"), type="primary", icon=":material/login:"):
                st.login()
        else:
            refus = isinstance(cause, Refus)
            st.header(_("Accès refusé") if refus else _("Vigie est indisponible"), anchor=False)
            inerte.alerte(str(cause), "warning" if refus else "error")


def _afficher_role(personne: Identite) -> None:
    utilisateur = personne.utilisateur(role_choisi())
    titres = {nom: titre_du_role(nom) for nom in personne.roles}
    if not personne.locale:
        seul_role = list(titres.values()) if len(titres) == 1 else []
        inerte.paragraphe(" · ".join([personne.nom, *seul_role]), discret=True)
    if len(titres) > 1:
        aide = _(
            "Sans connexion configurée, vous êtes le seul utilisateur et pouvez essayer chaque "
            "rôle. Le journal marque ces essais « démo »."
        )
        st.selectbox(
            _("Rôle (démonstration)") if personne.locale else _("Rôle"),
            list(titres),
            format_func=titres.__getitem__,
            help=aide if personne.locale else None,
            key=_lier(_ROLE, utilisateur.role),
            on_change=_retenir,
            args=(_ROLE,),
        )


def _choix(nom: str) -> str:
    return str(st.session_state.get(nom) or unquote(st.context.cookies.get(nom, "")))


def _lier(nom: str, valeur: str) -> str:
    """The key of the widget that shows this choice; Streamlit forgets a widget between pages."""
    st.session_state[f"{nom}_champ"] = valeur
    return f"{nom}_champ"


def _retenir(nom: str) -> None:
    st.session_state[nom] = st.session_state[f"{nom}_champ"]
    st.session_state[_A_RETENIR] = nom


def _ecrire_cookie() -> None:
    if nom := st.session_state.get(_A_RETENIR):
        cookie = f"{nom}={quote(_choix(nom), safe='')}; path=/; samesite=lax{_DUREES[nom]}"
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)

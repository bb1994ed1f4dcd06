"""The visitor's corner of the sidebar (name, role, language), and the closed-door screen."""

from urllib.parse import quote, unquote

import streamlit as st

from audit.sessions.sessions import Session
from data.configuration import Droit, configuration
from data.erreurs import ErreurVigie, Refus
from data.langue import LANGUES, N_, Langue, _, langue_courante, langue_de
from data.texte import libelle
from garde_fous.acces.identite import ConnexionRequise, Identite
from pages.commun import inerte, portail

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
_ECHECS = {
    "injoignable": N_(
        "Le fournisseur d'identité ne répond pas. Réessayez ; si cela dure, prévenez un "
        "administrateur."
    ),
    "refusee": N_(
        "La connexion a été refusée ou interrompue chez le fournisseur d'identité. Vous pouvez "
        "réessayer."
    ),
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


def afficher_compte(session: Session | None, personne: Identite | None, droit: Droit) -> None:
    with st.sidebar.container(key="vigie_compte", gap="xsmall"):
        if session and personne:
            _afficher_role(personne, droit, proprietaire=session.proprietaire)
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
            sortie = st.user.get("is_logged_in") and st.button(
                _("Se déconnecter"), type="tertiary", icon=":material/logout:"
            )
        if sortie:
            _deconnecter(session)
        _ecrire_cookie()


def _deconnecter(session: Session | None) -> None:
    """If the store cannot end the session, the user must not believe that it did."""
    try:
        if session:
            session.fermer()
    except ErreurVigie as cause:
        inerte.erreur(cause)
    else:
        st.logout()


def afficher_porte_close(cause: ErreurVigie) -> None:
    with (
        st.container(horizontal_alignment="center"),
        st.container(border=True, width=520, key="vigie_porte"),
    ):
        if isinstance(cause, ConnexionRequise):
            st.header(_("Bienvenue dans Vigie"), anchor=False)
            inerte.paragraphe(str(cause))
            if echec := _ECHECS.get(st.query_params.get(portail.ECHEC, "")):
                inerte.alerte(_(echec), "warning")
            if st.button(_("Se connecter"), type="primary", icon=":material/login:"):
                st.login()
        else:
            refus = isinstance(cause, Refus)
            st.header(_("Accès refusé") if refus else _("Vigie est indisponible"), anchor=False)
            inerte.alerte(str(cause), "warning" if refus else "error")


def _afficher_role(personne: Identite, droit: Droit, *, proprietaire: bool) -> None:
    utilisateur = personne.utilisateur(role_choisi(), droit)
    offerts = personne.roles if personne.locale else personne.roles_pour(droit) or personne.roles
    titres = {nom: titre_du_role(nom) for nom in offerts}
    if personne.locale and not proprietaire:
        conseil = _("Pour ajouter vos données, ouvrez le lien affiché dans le terminal.")
        inerte.paragraphe(conseil, discret=True)
    if not personne.locale:
        seul_role = list(titres.values()) if len(titres) == 1 else []
        inerte.paragraphe(" · ".join([personne.nom, *seul_role]), discret=True)
    if len(titres) > 1:
        aide = _(
            "Sans connexion configurée, vous pouvez essayer ces rôles. Le journal marque ces "
            "essais « démo »."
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

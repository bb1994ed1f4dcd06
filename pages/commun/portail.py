"""What only HTTP can do, before any page runs: set cookies, and steer the trip to the provider."""

import logging
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable
from urllib.parse import quote, unquote

import click
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.web.server.server_util import get_url

from data.erreurs import ErreurVigie
from data.langue import _
from garde_fous.acces import proprietaire

# Tells one browser from another until it closes. It grants nothing.
NAVIGATEUR = "vigie_navigateur"
# In the URL, why a sign-in came back without a session.
ECHEC = "connexion"
_RETOUR = "vigie_retour"
_AN_S = 365 * 24 * 3600


def _lien(jeton: str) -> str:
    hote = st.get_option("server.address") or "localhost"
    hote = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(hote, hote)
    adresse = get_url(f"[{hote}]" if ":" in hote else hote)
    return adresse if _avec_connexion() else f"{adresse}/?{proprietaire.PARAMETRE}={jeton}"


def annoncer() -> None:
    """Prints the link and, for a person at a terminal of this machine, opens it."""
    click.echo(_("Ouvrez Vigie : {lien}").format(lien=_lien(proprietaire.JETON_DU_LANCEMENT)))
    if not sys.stdout.isatty():
        return
    from garde_fous.acces.identite import est_locale

    if est_locale(st.get_option("server.address")):
        # Streamlit would do it outside headless mode, but along with prompts meant for developers.
        lien = _lien(proprietaire.jeton_unique())
        threading.Thread(target=webbrowser.open, args=(lien,), daemon=True).start()


def _avec_connexion() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


class Portail:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        requete = Request(scope)
        if proprietaire.PARAMETRE in requete.query_params:
            reponse = await run_in_threadpool(_recevoir_le_jeton, requete)
            await reponse(scope, receive, send)
            return
        if scope["path"].endswith("/auth/logout"):
            await run_in_threadpool(_fermer, requete)
        suites = (suite for fin, suite in _SUITES.items() if scope["path"].endswith(fin))
        suite = next(suites, _nommer_le_navigateur)

        async def envoyer(message: Message) -> None:
            if message["type"] == "http.response.start":
                suite(requete, message)
            await send(message)

        await self._app(scope, receive, envoyer)


def _locale(adresse: URL) -> str:
    """A path on this server, whatever the address given: `//x` and `/\\x` name another host."""
    chemin = "/" + quote(adresse.path.lstrip("/\\"), safe="/%")
    return f"{chemin}?{quote(adresse.query, safe='=&%+')}".rstrip("?")


def _recevoir_le_jeton(requete: Request) -> Response:
    """The token leaves the address bar, so that a copied link never carries it."""
    propre = _locale(requete.url.remove_query_params(proprietaire.PARAMETRE))
    reponse = RedirectResponse(propre, 302, {"Cache-Control": "no-store"})
    if proprietaire.accepter(requete.query_params[proprietaire.PARAMETRE]):
        try:
            reponse.set_cookie(*proprietaire.cookie(), max_age=_AN_S, httponly=True)
        except (ErreurVigie, OSError) as cause:
            return Response(str(cause), 503, media_type="text/plain")
    return reponse


def _fermer(requete: Request) -> None:
    """Streamlit's own address for signing out only forgets a cookie."""
    from audit.sessions.sessions import Session

    if _avec_connexion() and (navigateur := requete.cookies.get(NAVIGATEUR)):
        try:
            Session(navigateur).fermer()
        except ErreurVigie as cause:
            logging.getLogger(__name__).error("%s", cause)


def _poser(message: Message, nom: str, valeur: str, duree_s: int | None = None) -> None:
    porteuse = Response()
    porteuse.set_cookie(nom, valeur, max_age=duree_s, httponly=True)
    MutableHeaders(scope=message).append("set-cookie", porteuse.headers["set-cookie"])


def _nommer_le_navigateur(requete: Request, message: Message) -> None:
    if NAVIGATEUR not in requete.cookies and "text/html" in requete.headers.get("accept", ""):
        _poser(message, NAVIGATEUR, secrets.token_urlsafe(24))


def _renvoyer(message: Message, page: str, echec: str = "") -> None:
    adresse = URL(page).remove_query_params(ECHEC)
    message["status"] = 302
    MutableHeaders(scope=message)["location"] = _locale(
        adresse.include_query_params(**{ECHEC: echec}) if echec else adresse
    )


def _partir(requete: Request, message: Message) -> None:
    """Keeps the page that asked for a sign-in."""
    page = _locale(URL(requete.headers.get("referer", "/")))
    if message["status"] >= 400:
        _renvoyer(message, page, "injoignable")
    else:
        _poser(message, _RETOUR, quote(page, safe=""), 1800)


def _revenir(requete: Request, message: Message) -> None:
    if not (page := requete.cookies.get(_RETOUR)):
        return
    cookies = MutableHeaders(scope=message).getlist("set-cookie")
    reussie = any(c.startswith("_streamlit_user=") and "Max-Age=0" not in c for c in cookies)
    _renvoyer(message, unquote(page), "" if reussie else "refusee")
    _poser(message, _RETOUR, "", 0)


_SUITES: dict[str, Callable[[Request, Message], None]] = {
    "/auth/login": _partir,
    "/oauth2callback": _revenir,
}

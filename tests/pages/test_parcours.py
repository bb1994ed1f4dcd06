"""The steps that the analyst's walk-through gives for the pages."""

import pytest

from scripts import captures
from tests.outillage.serveur import RACINE

pytestmark = pytest.mark.navigateur


def test_un_fichier_devient_une_reponse_un_tableau_et_une_histoire(
    serveur, nouvelle_page, tmp_path
):
    captures.parcourir(page := nouvelle_page("en-GB"), serveur, tmp_path)
    prises, publiees = (
        {f.name for f in d.glob("*.png")} for d in (tmp_path, RACINE / "docs/images")
    )
    assert prises <= publiees
    assert (len(prises), page.sorties) == (4, [])

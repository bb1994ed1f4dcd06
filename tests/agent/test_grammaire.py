"""The word lists of grammaire.toml, which the reader's rules ask for by name."""

import re
from pathlib import Path

from agent import lecteur
from agent.lecteur.grammaire import grammaire
from data.texte import plier


def test_les_listes_sont_celles_que_les_regles_demandent():
    sources = (f.read_text(encoding="utf-8") for f in Path(lecteur.__file__).parent.glob("*.py"))
    demandees = {nom for source in sources for nom in re.findall(r'\bliste\("(\w+)"\)', source)}
    assert demandees == grammaire().listes.keys()


def test_un_mot_d_une_liste_n_a_ni_accent_ni_capitale():
    # A question's words have lost theirs, so such a word would never be found.
    assert [mot for mots in grammaire().listes.values() for mot in mots if plier(mot) != mot] == []

"""Concludes a question with a typed query's result, in sentences made from its cells."""

from agent.fraicheur import dire_la_fraicheur
from agent.indicateurs.hypotheses import dire_les_hypotheses, expliquer
from agent.indicateurs.redaction import Redige, rediger
from agent.lecteur.verdicts import Comprise
from agent.question.issue import Issue, Obtenu
from agent.question.question import Question
from agent.resultats.en_clair import dire_le_resultat
from data.langue import _


def restituer(question: Question, obtenu: Obtenu, comprise: Comprise) -> Issue:
    calcul, execution, connaissance = obtenu.calcul, obtenu.execution, question.connaissance
    assert calcul
    if plan := calcul.plan:
        redige = rediger(calcul)
        hypotheses = dire_les_hypotheses(question.contexte, plan, comprise.mots)
        phrases = expliquer(plan)
    else:
        redige, hypotheses = Redige(dire_le_resultat(execution, [*calcul.entetes])), ""
        certifiee = connaissance.catalogue.questions[calcul.demande.question_certifiee]
        phrases = [_("Question certifiée."), str(certifiee.description)]
    reponse = "\n".join(filter(None, (redige.texte, *calcul.reserves, hypotheses)))
    suite = _("Le reste vient de la question précédente.") * comprise.suite
    fraicheur = dire_la_fraicheur(connaissance, calcul)
    explication = " ".join(filter(None, (*phrases, *comprise.remarques, suite, fraicheur)))
    total = calcul.totaux[-1:] if any(cellule.totale for cellule in redige.cellules) else ()
    montres = [*(Obtenu(t.execution, t.entetes, t) for t in total), obtenu]
    provenances = [
        cite.origine(cellule, 0 if cellule.totale else len(total))
        for cellule in redige.cellules
        for cite in [montres[0 if cellule.totale else -1]]
    ]
    return Issue("repondu", reponse, "", explication, montres, provenances, mots=comprise.mots)

"""The French and English wording that gives a figure its meaning. Patterns read folded text."""

import re


def motif(texte: str) -> re.Pattern[str]:
    """A long pattern goes on over indented lines."""
    return re.compile(texte.replace("\n    ", ""))


def avant(texte: str) -> re.Pattern[str]:
    """Matches words that end just before a figure."""
    return motif(rf"(?<![a-z])(?:{texte})[ :]*$")


def apres(texte: str) -> re.Pattern[str]:
    """Matches words that start just after a figure."""
    return motif(rf"^[ -]?(?:{texte})(?![a-z])")


def parmi(texte: str) -> re.Pattern[str]:
    return motif(rf"(?<![a-z])(?:{texte})(?![a-z])")


# Rounding
_ARTICLE = r"(?: (?:la|le|les|the|an?))?"
ENVIRON = avant(rf"""(?:environ|env|pres d[eu']|presque|quasi\w*|approx\w*|autour d[e']|ordre d[e']
    |quelque|a peu pres|proche d[e']|avoisin\w+|frol\w+|approch\w+(?: de)?|alentours de|grosso modo
    |arrondie?s?(?: a)?|about|around|roughly|nearly|almost|close to|circa|some|near|rounded(?: to)?
    |(?:order|region) of){_ARTICLE}|\S*[~≈≃]""")
ENVIRON_APRES = motif(r"^(?: [a-z']+){0,2} (?:environ|or so|a peu pres|en arrondi\w*)\b")
AU_DESSUS = avant(rf"""(?:plus d(?:[eu']|es)|au moins|au[- ](?:dela|dessus) d(?:[eu']|es)|depass\w+
    |exced\w+|franchi\w*|superieure?s?(?: ou egale?s?)? (?:a|aux?)|a partir de|minimum(?: de| of)?
    |(?<!\d )(?<!\d[km] )(?<!illion )over|plus que|above|(?:more|greater|higher
    |larger) than(?: or equal to)?|at least|exceed\w*|surpass\w*|upwards of|past|in excess of|beyond
    |pass(?:ed|es|ing)|cross\w*|topp?(?:ed|ing|s)|north of){_ARTICLE}(?: (?:barre|cap|seuil) des?)?
    |\S*(?:>=?|≥)""")
AU_DESSOUS = avant(rf"""(?:moins d(?:[eu']|es)|au plus|(?:en|au)[- ]dessous d[e']|en deca d[e']|sous
    |jusqu'a|under|below|inferieure?s?(?: ou egale?s?)? (?:a|aux?)|maximum(?: de| of)?|at most|up to
    |shy of|short of|(?:less|fewer|lower|smaller) than(?: or equal to)?){_ARTICLE}(?: (?:barre|cap
    |seuil) des?)?|\S*(?:<=?|≤)""")
PLAFOND = avant(rf"""(?:n'(?:\w+ )?(?:attein|exced)\w*|ne (?:depass|franchi)\w+|pas plus de
    |no more than|(?:not|never|n't|none) (?:exceed|reach)\w*)(?: pas| jamais)?{_ARTICLE}""")
# These tell a quantity, where `dépasse` or `sous` compare one with a mark.
QUANTITE = avant(r"(?:plus|moins) d[e']|(?:more|less|fewer) than|over|au moins|at least")
PAR = apres(r"(?:[a-z]+ )?(?:par|per|each|chacune?|l'unite|an? [a-z]+)")
PAR_UNITE = motif(r"(?: [a-z]+s)? (?:par|per|l[ea]) ([a-z]+\d?)")
CHAQUE = motif(r"\W*(?:chacune?|chaque|each)\b")
CHACUN = apres(r"(?:[a-z]+ )?(?:each|chacune?|apiece|l'unite)")
AU_DESSUS_APRES = motif(r"""^\+|^(?: [a-z]+){0,2} franchi|^(?:[ -][a-z]+)? mark (?:was|is) (?:cross
    |pass|reach)|^(?: [a-z]+)? (?:(?:ou|et) plus|or more|and (?:above|over|up))\b""")
AU_DESSOUS_APRES = motif(r"^(?: [a-z]+)? (?:(?:ou|et) moins|or (?:less|fewer)|and under)\b")
FOURCHETTE = motif(r" ?(?:-|a|et|to|and) ?")
SUR = motif(r"(?: [a-z§]+){0,2} (?:sur|in|out of)(?: every)? ")
CONTRE = motif(r"(?: [a-z'\d]+){1,4},? (?:contre|vs|against|puis|then) ")
ENTRE = avant("entre|between")

# Direction. In each pattern, the group `moins` holds the words for the lower side.
_BAISSE = r"""baiss\w+|recul\w*|diminu\w+|chut\w+|repli\w*|perd(?:ent|u|re)?|regress\w+
    |contract(?:e[ds]?|ion)|reduc\w+|reduit\w*|declin\w*|decroit|flechi\w*|erosion|(?:re)?tomb\w+
    |redescend\w*|decreas\w+|drop\w*|f[ae]ll\w*|down|lost|shr[aiu]nk\w*|dip(?:s|ped)?|slip\w*
    |slump\w*|slid\w*|effondr\w+|cede(?:nt)?(?= [¤\d]| pres| environ)|plung\w+|eased|[▼↓↘📉]"""
_HAUSSE = r"""hausses?|augment\w+|progress\w+|croissance|cru|(?:ac)?croit|accrue?|gain\w*
    |gagne(?:nt)?|(?:re)?bond(?:i\w*)?|grimp\w+|(?:re)?monte(?:nt|e)?(?! au )|redress\w+|envol\w+
    |allong\w+|increas\w+|gr[eo]w\w*|r[io]s(?:e|en|es|ing)|(?<!made )(?<!make )(?<!makes )up(?! to)
    |jump\w*|rebound\w*|climb\w*|surg(?:e[ds]?|ing)|soar\w*|[▲↑↗📈]"""
_PERTE = r"pertes?|deficit\w*|negati\w+|loss\w*|outflows?|dans le rouge|in the red"
_GAIN = r"benefic\w+|excedent(?:aire)?s?|positi[fv]\w*|rentables?|profit\w*|inflows?|surplus"
_DESSOUS = r"""moins(?! d[e'])|inferieure?s?|dessous|deca|sous|retrait|manqu\w+|derriere|economi\w+
    |remise|discount|less|fewer|lower|below|under|behind|short|trail\w*|plus (?:bas|faibl|petit
    |court)\w*|cheaper"""
_DESSUS = r"""de plus|de mieux|plus (?:qu|elev|haut|cher|grand|long)\w*|superieure?s?|dessus|dela
    |de trop|avance|devan\w+|depass\w+|more|higher|above|over(?! (?:year|month|the (?:last|past)))
    |ahead|exceed\w*|leads|beats?"""
TENDANCE = parmi(rf"""(?<!-)(?:(?P<moins>{_BAISSE})|{_HAUSSE}|(?P<stable>stab(?:le|ilit)\w*|stagn\w+
    |flat|unchanged)|(?P<jugement>amelior\w+|improv\w+|(?P<pire>degrad\w+|deterior\w+|wors(?:e
    |en\w*))))""")
DESSOUS = parmi(rf"{_BAISSE}|{_PERTE}|{_DESSOUS}|baiss|pert|remis")
SIGNE = parmi(rf"(?P<moins>{_PERTE})|{_GAIN}")
_SENS = rf"(?:(?P<moins>{_BAISSE}|{_PERTE}|{_DESSOUS})|{_HAUSSE}|{_GAIN}|{_DESSUS})"
# Just before a figure, `over` or `dépasse` make it a bound.
SENS = parmi(rf"{_SENS}(?<!over)(?<!under)(?<!sous)(?! than $)")
SENS_APRES = motif(rf"(?: [a-z]+)?? (?:de |d'|en |au-|net )?{_SENS}(?![a-z])(?! (?:de|by) $)")
BAISSE_AVANT = avant(rf"""(?:{_BAISSE}|{_PERTE})(?: (?:de|d'|by|of|est de|was|is))? ?(?:environ
    |pres de|about|around)?""")
MERITE = parmi(r"gain\w*|gagn\w+|perd\w*|lost|mieux|avance|devan\w+|ahead|leads|behind|trail\w*")
# The figure is then where things stand, not how far they went.
NIVEAU = motif(r"""\b(?:a|to|at|from|atteindre|reach\w*|avec|with|pour|sur|of the)(?: environ| about
    | pres de)? [+-]?$""")
FLECHE = motif(r"(?: [a-z]+)? ?(?:→|->) ?")
PASSAGE = avant(r"(?:pass\w+|went|goes|moved) (?:de|from)")
OPPOSITION = motif(r"(?: [a-z]+)?,? (?:contre|vs\.?|versus|against) ¤")
PENDANT = avant(r"en|in|de|du|pour|for|au|during")
DEPART = motif(r"(?: [a-z]+)? (?:a|to|→|->) ¤")
ECART = parmi(r"ecarts?|differences?|amplitude|separ\w+|marge|gap|spread|margin|apart")
RELIQUAT = parmi(r"reste\w*|autres|others?|left|remain\w*|economi\w+|saved")
CONTINU = parmi(r"""continue\w*|sans interruption|steadily|(?:mois|annee) apres|(?:chaque|every
    |each) (?:jour|day|sem|week|mois|month|trim|quart|an|year)\w*""")
NEGATION = parmi(r"""aucune?|pas|sans|ni|non?(?! ?:)|not|n't|none|without|absente?s?|manquante?s?
    |missing""")

# Counts, ranks and thresholds
DETERMINANT = avant(r"""tou(?:te)?s|eux|elles|les|des|ces|aux|[nv]os|ses|leurs|the|these|those|y?our
    |its|their|all""")
PALMARES_AVANT = avant(r"(?:top|flop|bottom|first|last|best|worst|next|previous)-?")
PALMARES_APRES = apres(r"""premier\w*|meilleur\w*|principa\w+|dernier\w*|pires|autres|suivant\w*
    |other|remaining""")
SUPERLATIF = parmi(r"""l[ea]s? (?:plus|moins|mieux)|plus (?:gr|fort|import|petit|faibl)\w+|en tete
    |de tete|phares|premier\w+|restant\w*|top|best|worst|most|least|leading|main|[a-z]{3,}est""")
RANG_AVANT = avant(r"rang|rank|ranked|position|place|numero|number|no|n ?°|#")
EXTRAIT = parmi(r"""premier\w*|first|affich\w+|montr\w+|visibles?|show\w*|display\w*|limit\w*
    |tronqu\w+|coup\w+|truncat\w+|capped|cut|extrait|apercu|echantillon|sample|preview|plafon\w+""")
SEUIL_AVANT = avant(r"""(?:seuil|barre|cap|objectif|cible|threshold|target|cutoff)(?: (?:de|des|of|a
    |fixe a))?|exactement|exactly|egale?s? a|equals?(?: to)?|\S*=|(?:dont|whose|where
    |filt\w+ ?:) [a-z' ]+""")
CIBLE = parmi(r"""seuil|barre|cap|objectif|cible|budget|attein\w+|prevue?s?|visee?s?|threshold|top
    |target|goal|mark|reach\w*|hit|planned|short of""")
OUI_OU_NON = motif(r"""(?:(?P<oui>oui|yes)|non?|pas (?:encore|tout a fait)|not (?:yet
    |quite))(?= ?[,.:!])""")
OPERATION_AVANT = avant(r"""(?:multipl|divi[sd])\w+(?: [a-z']+){0,5} (?:par|by)|fois|times|\S*[×÷/]
    |x|base|sur|every|per|out of|(?:coefficient|facteur|factor)(?: de| of)?""")
DENI_AVANT = avant(r"""(?:pas|non|not|[a-z]+n't|au lieu|plutot que|instead|rather than|contre|loin
    |far|aucune?|no)(?: [a-z']+){0,4}""")
DENI_APRES = motif(r"^(?: [a-z']+){0,3} (?:n'|ne |(?:is|was|are) ?n[o']t|annonc|demand|asked)")
TOUS = parmi(
    r"tou(?:te)?s|chaque|chacune?|every|each|(?<!in )all|both|partout|les deux(?! dern| prem)"
)
AUCUN = parmi(r"aucune?|none|no(?= [a-z])")
AUTRES = parmi(r"autres|others?|the rest")
COLLECTIF = motif(f"{TOUS.pattern}|{AUCUN.pattern}|{AUTRES.pattern}")
SAUF_UN = parmi(r"(?:sauf|but|except) (?:une?|one)")
HORS = avant(r"""(?:hors|sauf|hormis|a part|derriere|except|excluding|apart from|(?:all|every\w*
    |none)(?: [a-z]+)? but) ?(?:l[ea]s?|l'|the)?""")
MARQUE = parmi(r"""seuil|barre|cap|objectifs?|cible|budget|limite|prevision|threshold|target|goal
    |mark|than that|que (?:cela|ca)|heard|annonc\w+""")
GROUPE = parmi(r"""autres?|rest(?:e|ant\w*)?|hors|sauf|other\w*|remaining|premier\w+|top|best|worst
    |trio|podium|l[ea]s (?:plus|moins)""")
JOURS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
_PERIODE = r"""(?:(?P<day>jours?|days?)|(?P<week>semaines?|weeks?)|(?P<month>mois|months?)
    |(?P<quarter>trimestres?|quarters?)|(?P<year>ans?|annees?|years?|exercices?))\b"""
PAR_PERIODE = motif(rf"(?: [a-z]+)? (?:par|per|a|each|every|chaque) {_PERIODE}")
RYTHME = motif(r"""(?P<day>quotid|daily|journal)|(?P<week>hebdo|weekly)|(?P<month>mensu|monthly)
    |(?P<year>annu[ea]l|yearly)""")
MOUVEMENT = avant(rf"(?:{_BAISSE}|{_HAUSSE}) (?:de|by)|perdu?|lost")
DE_PLUS_QUE = apres(r"""(?:[a-z]+ )?de (?:plus|moins) que?|(?:[a-z]+s )?(?:more|less
    |fewer) than(?! once| twice| [€$£]?\d)""")
DE_SUITE = parmi(r"de suite|d'affilee|consecuti\w+|in a row|running|straight")
DUREE = motif(rf"""^(?: (?:ou|or) \d+)?[ -](?:(?:dernier|premier
    |prochain)\w* |full |calendar |[a-z]+(?:able|ive|ing) )?{_PERIODE}""")
# A plural noun after a number makes it a count, not a year or an id.
PLURIEL = motif(r"""^ (?!(?:has|was|is|as|dans|puis|sans|plus|mais|vers|les|des|depuis|apres|alors
    |versus|vs|[a-z]+ss|moins|aux|leads|ranks|comes|follows|tops|shows|remains|stands|holds|takes
    |places|accounts)\b)[a-z]+[sx]\b""")
DENOMBREMENT = avant(r"""il y a(?: eu)?|compte|comptons|avons|avez|total de|enregistre|avec|soit
    |there (?:are|were)|ha[sdv]e?|total of|with|recorded|placed|est de|eleve a""")

# Method
SIGLE = motif(r"b2b|b2c|co2|utf8|sqlite3|[anmstqy]-(?:[123]|12)")
METHODE = motif(r"""[×÷=]| / |\b(?:sinon|otherwise|else|case|coalesce|nullif|null|rempla\w+
    |replac\w+|divis\w+|divid\w+|multipl\w+|calcul\w*|comput\w+|formul\w+|echelle|scale|numerot\w+
    |numbered|compt\w+ (?:pour|comme|qu)\w*|comptee?s?(?<!compte)|count(?:s|ed)? (?:as|once)
    |relation\w*|joint\w*|join(?:s|ing)?|repart(?:ent)?|restart\w*|reset\w*|exclu\w+|left out
    |ignor\w+|not part|conserv\w+|kept)\b""")
ARRONDI = parmi(r"arrondi\w*|rounded|precision")
HYPOTHESE = avant(r"(?:si|if)(?: [a-z']+){1,2}|[a-z]+ (?:with|ayant)")
OFFRE = parmi(r"""(?:souhait|voul|prefer)ez|would you|shall i|do you want|if you|let me know
    |dites-moi|(?:je (?:peux|pourrais)|i (?:can|could))(?!'| (?:\w+ )?(?:not|pas|only|confirm|affirm
    |dire|say|tell|see|ajouter qu))""")
# A median leaves half on each side.
PARTAGE = motif(rf"centile|(?<![a-z])(?:{_DESSOUS}|{_DESSUS})")
METHODE_APRES = apres(r"""decimal\w*|chiffres (?:apres|signif\w+)|dp|temps|etapes|steps|tables
    |colonnes|columns|jointures|joins|(?:sous-)?requetes|queries|filtres|filters|conditions|criteres
    |lectures|options|valeurs centrales|middle values|remarques|reserves|caveats|takeaways""")

# Dates
SEMAINE = avant(r"semaines?|weeks?")
MESURE_DE_DUREE = parmi(r"moyenne?|average|delais?|duree|anciennete|delays?|duration|takes?")
DECALAGE_SQL = motif(r"(\d{1,5})'? *(day|week|month|year)")

# Which label a figure belongs to. These read `Lecture.squelette`.
PROPOSITION = motif(r"""[;:)|,]|\((?=[^()]*¤)| (?:et|and|devant|suivie?s?|followed|while|tandis
    |alors|mais|but|puis|then|contre|against|vs|versus|avant de|before|dont) """)
COMPLEMENT = motif(r"""(?s)(?:[:(,]|,? ?(?:puis|then|contre|against)) ?(?:(?:avec|with|a|at|de
    |from) )?(?:[+-]?[¤§].*)?|\)(?: (?:a|to) .*)? ?| (?:et|and) (?:¤.*|§+ )""")
TERME = avant(r"""(?:rapport|compar\w+|vs\.?|versus|depuis|since|que|qu'|than|over|from|devan\w+
    |derriere|apres|hors|sauf|except|excluding|ahead of|behind|after|avance sur|contrairement|unlike
    |above|below|depass\w+|exceed\w*|leads|beats?|trails?|precede|(?:sup
    |inf)erieure?s?(?: de .+(?= a))?|as (?:many|much) as)(?: ?(?:a|aux?|to|with))?(?: (?:celui|celle
    |ceux) d(?:[eu']|es)| that of)? ?(?:en|in|la|le|l'|les|the)?""")
DETOUR = parmi(r"""devan\w+|contre|celle|celui|suivante?|following|suivie?s?|followed|puis|ensuite
    |then|preced\w+|autres?|tandis|alors|mais|plus tot|(?:an|annee|mois) dernier\w*|against|than
    |next|previous\w*|prior|others?|while|last (?:year|month)|whereas|but|earlier|versus|vs""")
PAS_ENCORE = avant(r"(?:pas|non) encore|not yet")
COLLE = motif(r"(?:'s|,? (?:a|at|avec|with|on))?[ \t:(|=—→+-]*")
LISTE = motif(r"(?:,(?=[a-z' ]*§+(?:,| et | and ))|,? et|,? and) (?:l[ea]s? |l'|the )?")
PLAGE = motif(r" ?- ?| (?:au?|to|through) (?:the )?")
MOT_INTERIEUR = motif(r"(?<=[a-z,] )[a-z]{3,}")
# `le 27 est…`, `les 17, 18 et 20`, `on the 14th`: a day of the month, with no noun after it.
AVANT_UN_JOUR = motif(r"""\b(?:les?|du|au|the|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche
    |[a-z]+day) (?:\d\d?, )*$""")
APRES_UN_JOUR = motif(r"[,.;:)]| ?$| (?:[(:]|(?:est|a|au|et|avec|was|is|with|and|to)\b)")
IDENTIFIANT_AVANT = avant(r"id|identifiant|numero|number|no|n ?°|\S*#|customer|order|product")

# What a figure is called
PREPOSITION = parmi(r"sur|pour|avec|parmi|dont|des|soit|a(?! [a-z])|of|from|for|on|with|to|at")
BASE = parmi(r"sur|parmi|des|of|among|from|across")
BASE_AVANT = avant(r"(?:sur|parmi|across|among|over|out of|based on)(?: les| the)?")
ANNONCE = motif(r"\b(?:une?|an?|with|avec) ([a-z-]+)(?: rate)? (?:de|of) $")
PRIVATIF = parmi(r"(?:sans|non|pas|not|without|never)(?= [a-z])")
AGREGAT = parmi(r"""(?P<avg>avg|moyen(?:ne)?s?|averag\w+|mean)|(?P<median>median\w*)|(?P<max>maxi\w*
    |max|record|pic|peak\w*|highest|longest|largest|l[ea] plus (?:elev|long|haut)\w*)|(?P<min>^min
    |minim\w+|lowest|shortest|smallest|l[ea] plus (?:bas|court|faibl)\w*)|(?P<sum>^sum|total\w*
    |cumul\w*|en tout|combined|altogether)""")
ENSEMBLE = parmi(r"""total\w*|en tout|ensemble|confondue?s|global\w*|tou(?:te)?s (?:les|[nv]os)
    |combined|overall|altogether|in all|across (?:all|the|y?our)|\w+-wide""")

# Order. `merite` speaks of being ahead, for which less may do; `degre` awaits its adjective.
_FIN = r"(?= ?(?:[,.;:()\n]|$)| (?:de|d'|en|avec|est|in|on|by|at|with|of|and|et|this|cette)\b)"
# Those that speak of time, and words that only end alike, are no superlatives.
_EN_EST = r"""(?!(?:lat|near|new|old|earli|inter|requ|sugg|harv|inv|for|cont|mod|hon
    |[a-z]+[hd]w)est)(?P<adjectif>[a-z]{3,}est)"""
RANG = parmi(rf"""(?P<merite>en tete|(?:pre)?domine(?:nt)?|mene|l'emporte|meilleure?|best
    |top(?![ -]?(?:\d|two|three|four|five|ten))|leading|leader|principale?|(?:leads|led|won|wins
    |ahead(?! of)){_FIN}|(?:numero|number|n ?°|no\.|#) ?(?:un|one|1(?!\d))|ferme la marche|pire
    |worst|(?:le )?moins bon(?:ne)?|(?P<ordinal>premiere?|first|(?<!-)derniere?|last(?! [a-z]+e(?:r
    |st)\b)|(?P<place>[1-9])(?:e|re|er|st|nd|rd|th)|(?P<deux>deuxieme|seconde?)|(?P<trois>troisieme
    |third|complete\w* \w+ podium)))|(?:le (?:plus|moins)|the (?:most|least)){_FIN}|point (?:haut
    |bas)|(?:high|low)(?: point|(?=:))|(?P<degre>(?:l[ea] |(?<=sont )les |[nv]otre |s[ao]n? |^
    |(?<=\. ))(?:plus|moins|mieux)|(?:the|y?our) (?:most|least))(?! (?:recent|ancien|d[eu']\b|des ))
    |(?:le|un) (?:m(?:ax|in)imum|record)|culmine|peaked|(?:le|son) (?:pic|sommet)|a record
    |{_EN_EST}""")
# The claim is then about some of the rows only.
RESTRICTION = parmi(r"""deuxieme|seconde?|troisieme|third|apres|derriere|hors|sauf|parmi|among|after
    |behind|exclu\w+|apart|except|ensuite|next|suivante?|autres?|other|une? des|one of|ces""")
COMPARATIF = parmi(r"""(?P<merite>devant|devanc\w+|precede(?:nt)?|ahead of|leads|beats?
    |out(?:perform|sold|sell|pac)\w*|suivie?s? (?:d[eu']s?|par)|followed by|derriere|behind|trails?
    |mieux que?)|(?P<cible>sous|over|under|atteinte?s?|franchie?s?|manque(?:nt)?|hit|met|reached
    |missed)|depass\w+|exced(?:e|ent)|exceed\w*|surpass\w*|(?:sup|inf)erieure?s?|au-de(?:ssus|la)
    |en de(?:ssous|ca)|above|below|short of|(?:plus|moins|more|less|fewer)(?: de [a-z']+)? (?:que?
    |than(?! once))|(?P<adjectif>(?:plus|moins|more|less|fewer|[a-z]+er)(?: [a-z']+){0,2} (?:que?
    |than(?! once)))|(?P<degre>(?<!l[ea] )(?<!les )(?<!de )(?:plus|moins|more|less)(?= (?!d[eu']\b
    |des)[a-z]))|(?P<seul>(?:cheap|high|low|fast|quick|slow|long|short|busi|larg|bigg|small|bett)er
    |worse)""")
ANNEE_RELATIVE = parmi(r"""cette annee|this year|(?P<passee>l'an(?:nee)? (?:dernier|derniere
    |passee?)|last year)""")
REUNIS = parmi("reunie?s|combined|together")
OBJET = motif(r"[ ']?(?:[a-z]+[ ']){0,4}")
MOINDRE = parmi(r"""moins|minimum|less|least|fewer|pire|wors[te]|derniere?|last|ferme|derriere
    |behind|trails?|inferieure?s?|dessous|deca|sous|below|under|short|manque(?:nt)?|missed""")
QUALITE = parmi(r"""(?:(?P<petit>faibl|bas\b|basse|petit|court|rare|calme|sobre|leger|econom|low
    |small|shorte|cheap|fewest|quiet|weak|light)|(?P<rapide>rapide|vite|fast|quick)|(?P<lent>lent
    |slow)|(?P<bon>meilleur|mieux|bon|pire|best|wors|better|sure?\b|fiabl|safe|reliab|perform
    |efficac)|(?P<grand>elev|fort|gros|grand|important|haut|frequent|vendu|long|cher|couteu|lourd
    |charg|sollicit|touch|expos|high|larg|big|bus[iy]|great|heav|expensive|costl|strong
    |popula))[a-z]*""")

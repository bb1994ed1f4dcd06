"""The French and English wording that gives a figure its meaning. Patterns read folded text."""

import re


def avant(motif: str) -> re.Pattern[str]:
    """Matches words that end just before a figure."""
    return re.compile(rf"(?<![a-z])(?:{motif})[ :]*$")


def apres(motif: str) -> re.Pattern[str]:
    """Matches words that start just after a figure."""
    return re.compile(rf"^[ -]?(?:{motif})(?![a-z])")


def parmi(motif: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{motif})(?![a-z])")


# Rounding
_ARTICLE = r"(?: (?:la|le|les|the|an?))?"
ENVIRON = avant(
    r"(?:environ|env|pres d[eu']|presque|quasi\w*|approx\w*|autour d[e']|ordre d[e']|quelque"
    r"|a peu pres|proche d[e']|avoisin\w+|frol\w+|approch\w+(?: de)?|alentours de|grosso modo"
    r"|arrondie?s?(?: a)?|about|around|roughly|nearly|almost|close to|circa|some|near"
    rf"|rounded(?: to)?|(?:order|region) of){_ARTICLE}|\S*[~≈≃]"
)
ENVIRON_APRES = re.compile(r"^(?: [a-z']+){0,2} (?:environ|or so|a peu pres|en arrondi\w*)\b")
AU_DESSUS = avant(
    r"(?:plus d(?:[eu']|es)|au moins|au[- ](?:dela|dessus) d(?:[eu']|es)|depass\w+|exced\w+"
    r"|franchi\w*"
    r"|superieure?s?(?: ou egale?s?)? (?:a|aux?)|a partir de|minimum(?: de| of)?|over|above"
    r"|(?:more|greater|higher|larger) than(?: or equal to)?|at least|exceed\w*|surpass\w*"
    rf"|upwards of|past|in excess of|beyond"
    rf"|pass(?:ed|es|ing)|cross\w*|topp?(?:ed|ing|s)|north of){_ARTICLE}"
    r"(?: (?:barre|cap|seuil) des?)?|\S*(?:>=?|≥)"
)
AU_DESSOUS = avant(
    r"(?:moins d(?:[eu']|es)|au plus|(?:en|au)[- ]dessous d[e']|en deca d[e']|sous|jusqu'a"
    r"|under|below"
    r"|inferieure?s?(?: ou egale?s?)? (?:a|aux?)|maximum(?: de| of)?|at most|up to|shy of|short of"
    rf"|(?:less|fewer|lower|smaller) than(?: or equal to)?){_ARTICLE}"
    r"(?: (?:barre|cap|seuil) des?)?|\S*(?:<=?|≤)"
)
PLAFOND = avant(
    r"(?:n'(?:\w+ )?(?:attein|exced)\w*|ne (?:depass|franchi)\w+|pas plus de|no more than"
    rf"|(?:not|never|n't|none) (?:exceed|reach)\w*)(?: pas| jamais)?{_ARTICLE}"
)
# These may introduce a rounded value; other bounds must be true as written.
BORNE_SOUPLE = avant(r"jusqu'a|up to|a partir de|m(?:in|ax)imum(?: de| of)?|au plus|at most|pas")
# These tell a quantity, where `dépasse` or `sous` compare one with a mark.
BORNE_QUANTITE = avant(r"(?:plus|moins) d[e']|(?:more|less|fewer) than|over|au moins|at least")
PAR = apres(r"(?:[a-z]+ )?(?:par|per|each)")
AU_DESSUS_APRES = re.compile(
    r"^\+|^(?:[ -][a-z]+)? mark (?:was|is) (?:cross|pass|reach)|^(?: [a-z]+)? (?:(?:ou|et) plus"
    r"|or more|and (?:above|over|up))\b"
)
AU_DESSOUS_APRES = re.compile(r"^(?: [a-z]+)? (?:(?:ou|et) moins|or (?:less|fewer)|and under)\b")
FOURCHETTE = re.compile(r" ?(?:-|a|et|to|and) ?")
ENTRE = avant("entre|between")

# Direction
_BAISSE = (
    r"baiss\w+|recul\w*|diminu\w+|chut\w+|repli\w*|pert[e]s?|perd\w*|deficit\w*|regress\w+"
    r"|contract\w+|reduc\w+|reduit\w*|declin\w*|decroi\w+|flechi\w*|erosion|negati\w+|retrait"
    r"|decreas\w+|drop\w*|f[ae]ll\w*|down|loss\w*|lost|shr[aiu]nk\w*|dip\w*|slip\w*|slump\w*"
    r"|ralentissement|effondr\w+|cede\w*|plung\w+|[▼↓↘📉]"
)
_HAUSSE = (
    r"hausse|augment\w+|progress\w+|croissance|cru|gain\w*|gagn\w+|(?:re)?bond\w*|grimp\w+"
    r"|increas\w+|gr[eo]w\w*|r[io]s(?:e|en|es|ing)|(?<!made )(?<!make )(?<!makes )up(?! to)"
    r"|jump\w*|rebound\w*|climb\w*|surg\w+|[▲↑↗📈]"
)
_DE = r"(?: (?:de|d'|by|of|est de|was|is))? ?(?:environ|pres de|about|around|nearly|roughly)?"
BAISSE, BAISSE_AVANT = parmi(_BAISSE), avant(rf"(?:{_BAISSE}){_DE}")
SENS = parmi(rf"(?<!-)(?:(?P<baisse>{_BAISSE})|(?:{_HAUSSE}|positi\w+)s?)")
TENDANCE = re.compile(rf"{SENS.pattern}|\b(?P<stable>stab(?:le|ilit)\w*|stagn\w+|flat|unchanged)\b")
BASE_DU_SENS = parmi(r"to|depuis|since|jusqu\w*|sur|over|from|rapport|compar\w+|until|finir|end\w*")
FLECHE = re.compile(r"[^a-z]*(?:[a-z]+ )?(?:→|->) ?")
CHAQUE_PERIODE = parmi(
    r"continue\w*|sans interruption|steadily|(?:mois|annee) apres|(?:chaque|every|each) (?:jour"
    r"|day|sem|week|mois|month|trim|quart|an|year)\w*"
)
DE_SUITE = parmi(r"consecuti\w+|successi\w+|de suite|d'affilee|in a row|straight|running")
HAUSSE_AVANT = avant(rf"(?:{_HAUSSE}){_DE}")
BAISSE_APRES = apres(
    r"decrease|drop|decline|fall|reduction|(?:net )?(?:outflow|loss|deficit)|de perte|de baisse"
    r"|de recul"
)
HAUSSE_APRES = apres(r"increase|rise|growth|gain|jump|de hausse|de croissance|de progression")
ECART = parmi(
    r"ecarts?|differences?|moins|inferieure?s?|dessous|retard|remises?|manque\w*|gap|less|fewer"
    r"|lower|below|behind|short|under|minus|discount\w*|smaller"
)
AVANCE = parmi(r"devance\w*|depass\w+|de plus|superieure?s?|avance|more|higher|ahead|exceeds?")
DIFFERENCE = parmi(r"ecart|difference|marge|devance\w*|depass\w+|gap|margin|ahead|exceeds?")
COMPARAISON = re.compile(
    r"^(?: [a-z]+){0,2}? (?:(?P<moins>de moins|less|fewer|lower|below|under|behind)"
    r"|de plus|de mieux|more|higher|above|ahead)\b"
)
NEGATION = parmi(r"aucune?|pas|sans|ni|no|not|none|without|absente?s?|manqu\w+|missing")

# Counts, ranks and thresholds
DETERMINANT = avant(
    r"eux|elles|les|des|ces|aux|[nv]os|ses|leurs|the|these|those|y?our|its|their|all"
)
INDEFINI = avant(r"une?|an?|leur|sa|son|their|its")
PALMARES_AVANT = avant(r"(?:top|flop|bottom|first|last|best|worst|next)-?")
PALMARES_APRES = apres(
    r"premier\w*|meilleur\w*|principa\w+|dernier\w*|pires|autres|suivant\w*|other|remaining"
)
SUPERLATIF = parmi(
    r"l[ea]s? (?:plus|moins|mieux)|plus (?:gr|fort|import|petit|faibl)\w+|en tete|de tete|phares"
    r"|premier\w+|restant\w*|top|best|worst|most|least|leading|main|[a-z]{3,}est"
)
RANG_AVANT = avant(r"rang|rank|ranked|position|place|numero|number|no|n ?°|#")
EXTRAIT = parmi(
    r"premier\w*|first|affich\w+|montr\w+|visibles?|show\w*|display\w*|limit\w*|tronqu\w+|coup\w+"
    r"|truncat\w+|capped|cut|extrait|apercu|echantillon|sample|preview|plafon\w+"
)
SEUIL_AVANT = avant(
    r"(?:seuil|barre|cap|objectif|cible|threshold|target|cutoff)(?: (?:de|des|of|a|fixe a))?"
    r"|exactement|exactly|egale?s? a|equals?(?: to)?|\S*="
)
CIBLE = parmi(
    r"seuil|barre|cap|objectif|cible|budget|attein\w+|prevue?s?|visee?s?|threshold|target|goal|mark"
    r"|reach\w*|hit|planned|short of"
)
OUI_OU_NON = re.compile(
    r"(?:(?P<oui>oui|yes)|non?|pas (?:encore|tout a fait)|not (?:yet|quite))(?= ?[,.:!])"
)
EXCLUSION = parmi(r"exclu\w+|ecart\w+|ignor\w+|sauf|hors|except|pas|not|no(?![,:])|aucune?")
AFFIRMATION = re.compile(
    r"(?:il y a|avons|avez|on compte|total de|eleve a|est de|there (?:are|were|is)|we have"
    r"|you have|total of|amounts? to)(?: [a-z]+)? (?:plus d|moins d|au moins|over|more|at l|under)"
)
OPERATION_AVANT = avant(
    r"(?:multipl|divi[sd])\w+(?: [a-z']+){0,5} (?:par|by)|fois|times|\S*[×÷/]|x|base|sur"
    r"|every|per|out of|(?:coefficient|facteur|factor)(?: de| of)?"
)
DENI_AVANT = avant(
    r"(?:pas|non|not|[a-z]+n't|au lieu|plutot que|instead|rather than|contre|loin|aucune?|no)"
    r"(?: [a-z']+){0,4}"
)
DENI_APRES = re.compile(r"^(?: [a-z']+){0,3} (?:n'|ne |(?:is|was|are) ?n[o']t|annonc|demand|asked)")
TOUS = parmi(
    r"(?:tou(?:te)?s les|chaque|all|every|each|both|^les (?:deux|trois|quatre|cinq))"
    r"(?!.* (?:sauf|except|but|autres|other|premier|dernier))"
)
OUVERTURE = re.compile(r" *(?:seule?s |only )?")
CONDITION = re.compile(r"\b(?:dont|filtres? ?:|whose|where|filters?:) [a-z' ]{1,60}$")
RESTE = parmi(r"autres|restant\w*|pas|hors|sauf|other\w*|remaining|rest|not|non")
SEUL = parmi(r"seule?|only|sauf|except")
LIGNES = apres(r"(?:seule?s? |single )?(?:lignes?|rows?|resultats?|results?|enregistrements?)")
SUR_CENT = parmi(r"(?:sur|every|per|in|out of) [€$£]?100")
VOCABULAIRE_SQL = apres(
    r"tables|colonnes|columns|etapes|steps|jointures|joins|(?:sous-)?requetes|(?:sub)?queries"
    r"|filtres|filters|conditions|criteres|criteria|lectures|interpretations|options|facons|ways"
    r"|remarques|precisions|reserves|limites|choses|things|notes|caveats|takeaways"
)
DUREE = re.compile(
    r"^(?: (?:ou|or) \d+)?[ -](?:(?:dernier|premier|prochain)\w* |full |calendar |[a-z]+(?:able"
    r"|ive|ing) )?"
    r"(?:(?P<day>jours?|days?)|(?P<week>semaines?|weeks?)|(?P<month>mois|months?)"
    r"|(?P<quarter>trimestres?|quarters?)|(?P<year>ans?|annees?|years?|exercices?))\b"
)
# A plural noun after a number makes it a count, not a year or an id.
PLURIEL = re.compile(
    r"^ (?!(?:has|was|is|as|dans|puis|sans|plus|mais|vers|les|des|depuis|apres|alors|versus|vs"
    r"|across|leads|ranks|comes|follows|tops|shows|remains|stands|holds|takes|places|accounts)\b)"
    r"[a-z]+[sx]\b"
)
DENOMBREMENT = avant(
    r"il y a(?: eu)?|compte|comptons|avons|avez|total de|enregistre|avec|soit|there (?:are|were)"
    r"|ha[sdv]e?|total of|with|recorded|placed"
)

# Method
SIGLE = re.compile(r"b2b|b2c|co2|utf8|sqlite3|[anmstqy]-(?:[123]|12)")
METHODE = re.compile(
    r"[×÷=]| / |\b(?:sinon|otherwise|else|case|coalesce|nullif|null|rempla\w+|replac\w+|divis\w+"
    r"|divid\w+|multipl\w+|calcul\w*|comput\w+|formul\w+|echelle|scale|numerot\w+|numbered"
    r"|compt\w+ (?:pour|comme|qu)\w*|comptee?s?(?<!compte)|count(?:s|ed)? (?:as|once)|relation\w*"
    r"|joint\w*|join(?:s|ing)?|repart(?:ent)?|restart\w*|reset\w*|exclu\w+|left out|ignor\w+)\b"
)
METHODE_APRES = apres(
    r"decimal\w*|chiffres (?:apres|signif\w+)|dp|temps|etapes|steps|valeurs centrales|middle"
)
OFFRE = parmi(
    r"si vous (?:le )?(?:souhait|voul|prefer)ez|(?:souhait|voul|prefer)ez-vous|would you|shall i"
    r"|if you(?:'d| would)? (?:like|prefer|want|wish)|do you want"
    r"|(?:je peux|i can)(?: aussi| egalement| also)? (?:relancer|refaire|rerun|compar|detail)\w*"
)
HYPOTHESE = avant(r"si(?: [a-z']+){1,2}|if(?: [a-z]+){1,2}|with|ayant|a")
CONSTAT = avant(r"il y a|est de|eleve a|there (?:are|were|is|was)|total (?:de|of)|soit")
PRECISION_AVANT = re.compile(r"(?:nearest |precision de |centimes? \(|cent \()$")
PRECISION_APRES = apres(r"pres(?! d)")
MEDIANE = re.compile(r"median|(?:percentile|quantile)\w*\([^)]*0?\.5\b")
PARTAGE = parmi(
    r"(?:per)?centile|dess[ou]+s|sous|depass\w+|inferieur\w*|superieur\w*|moins|plus|below|above"
    r"|under|over|less|more|exceed\w*"
)

# Dates
MAINTENANT = parmi(
    r"aujourd'hui|ce jour|en cours|courante?|actuel\w*|cette annee|ce mois|incomplete?|termin\w+"
    r"|sommes|encore|futur\w*|prochaine?|derniere?|today|current\w*|this (?:year|month)|now|yet"
    r"|ongoing|partiel\w*|partial|so far|to date|next|last"
)
SEMAINE_AVANT = avant(r"semaines?|weeks?|sem")
PENDANT_UNE_DUREE = avant(
    r"sur|en|les|des|ces|pendant|periode de|soit|couvr\w+|over|the|these|those|in|across|a|all|last"
    r"|past|cover\w*|span\w*"
)
EN_MOYENNE = re.compile(r" (?:en moyenne|on average)")
MESURE_DE_DUREE = parmi(r"delais?|duree|anciennete|delays?|duration|takes?")
DECALAGE_SQL = re.compile(r"(\d{1,5})'? *(day|week|month|year)")
PENDANT = avant(r"en|in|de|du|pour|for|au|during")

# Which label a figure belongs to
PROPOSITION = re.compile(
    r"[;:()|]|,(?!\d)"
    r"| (?:et|and|devant|ahead|suivie?s?|followed|while|tandis|mais|but|puis|then|contre) "
)
REFERENCE = avant(
    r"(?:rapport (?:a|au)|compar\w+ (?:a|au|to|with)|vs\.?|versus|depuis|since|que|qu'|than|over"
    r"|devant|derriere|apres|hors|sauf|ahead of|behind|after|excluding|from|sur|on)"
    r" ?(?:en|in|la|le|l'|les|the)?"
)
DEPUIS = avant(r"depuis|since|partir d[e']|jusqu'(?:en|a|au)|until|through")
DETOUR = parmi(
    r"devan\w+|contre|celle|celui|suivante?|following|suivie?s?|followed|puis|ensuite|then"
    r"|contrairement|unlike|preced\w+|autres?|rapport|tandis|alors|mais|plus tot"
    r"|(?:an|annee|mois) dernier\w*|ahead|against|than|next|previous\w*|prior|others?|while"
    r"|last (?:year|month)|whereas|but|earlier|versus|vs|compar\w+|from"
    r"|fini[rt]|termine\w*|ends?|ending"
)
AUTRE_MOMENT = parmi(r"suivante?|precedente?|plus t[oa]\w+|following|next|previous|later|earlier")
# `le 27 est…`, `les 17, 18 et 20`, `on the 14th`: a day of the month, with no noun after it.
AVANT_UN_JOUR = re.compile(
    r"\b(?:les?|du|au|the|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|[a-z]+day) (?:\d\d?, )*$"
)
APRES_UN_JOUR = re.compile(r"[,.;:)]| ?$| (?:[(:]|(?:est|a|au|et|avec|was|is|with|and|to)\b)")
RESPECTIVEMENT = parmi(r"respective(?:ment|ly)")
COLLE_AVANT = re.compile(r"[ \t:(|=—→-]*")
LIE_AVANT = re.compile(r"\([^()]*\)|(?:,? (?:avec|with|at|a) [a-z' ]{0,25}| ?[:(|] ?)$")
LISTE = re.compile(r"(?:,| et| and) (?:l[ea]s? |l'|the )?")
COLLE_APRES = re.compile(
    r"(?: [a-z']+){0,2} (?:pour|en|for|in|on|au|a|sur|via|chez) (?:l[ea]s? |l'|the )?(?:[a-z]+ )?"
    r"| (?:(?!vs|versus|puis|apres|sans|hors|plus|dans)[a-z]+s )?(?:ont ete |sont |were |are )?"
)
OPPOSITION = re.compile(r"(?: [a-z]+)?,? (?:contre|vs\.?|versus|against) [€$£]?\d")
POINT_DE_DEPART = re.compile(r"(?: [a-z]+)? (?:a|to|→|->) [€$£]?\d")
IDENTIFIANT_AVANT = avant(r"id|identifiant|numero|number|no|n ?°|\S*#|customer|order|product")

# What a figure is called
PREPOSITION = parmi(r"sur|pour|avec|parmi|dont|des|soit|a(?! [a-z])|of|from|for|on|with|to|at")
BASE = parmi(r"sur|parmi|des|of|among|from|across")
PRIVATIF = parmi(r"(?:sans|non|pas|not|without|never)(?= [a-z])")
AGREGAT = parmi(
    r"(?P<avg>avg|moyen(?:ne)?s?|averag\w+|mean)|(?P<median>median\w*)"
    r"|(?P<max>maxi\w*|max|record|pic|peak\w*|highest|longest|largest|l[ea] plus (?:elev|long"
    r"|haut)\w*)"
    r"|(?P<min>^min|minim\w+|lowest|shortest|smallest|l[ea] plus (?:bas|court|faibl)\w*)"
    r"|(?P<sum>^sum|total\w*|cumul\w*|en tout|combined|altogether)"
)
ENSEMBLE = parmi(
    r"total\w*|en tout|ensemble|confondue?s|global\w*|tou(?:te)?s (?:les|[nv]os)|combined|overall"
    r"|altogether|in all|across (?:all|the|y?our)|\w+-wide"
)

# Order. `merite` speaks of being better, for which less may do; `degre` awaits its adjective.
_FIN = r"(?= ?(?:[,.;:()\n]|$)| (?:de|d'|en|avec|est|in|on|by|at|with|of|and|et|this|cette)\b)"
RANG = parmi(
    r"(?P<merite>en tete|domine(?:nt)?|mene|l'emporte|meilleure?|best|top(?![ -]?\d)|leading|leader"
    rf"|(?:leads|led|won|wins|ahead(?! of)){_FIN}|(?:numero|number|n ?°|no\.|#) ?(?:un|one|1(?!\d))"
    r"|ferme la marche|pire|worst|(?:le )?moins bon(?:ne)?|(?P<ordinal>premiere?|first|derniere?"
    r"|last"
    r"|(?P<deux>deuxieme|seconde?|2e|2nd)|(?P<trois>troisieme|third|3e|3rd)))"
    rf"|(?:le (?:plus|moins)|the (?:most|least)){_FIN}|point (?:haut|bas)|(?:high|low)(?: point"
    rf"|(?=:))"
    r"|(?P<degre>(?:l[ea] |[nv]otre |s[ao]n? |^|(?<=\. ))(?:plus|moins|mieux)|(?:the"
    r"|y?our) (?:most|least))"
    r"(?! (?:recent|ancien|d[eu']\b))|(?P<extreme>le m(?:ax|in)imum|le record)|culmine|peaked"
    r"|(?:le|son) (?:pic|sommet)"
    # Those that speak of time, and words that only end alike, are no superlatives.
    r"|(?!(?:lat|new|old|earli|inter|requ|sugg|harv|inv|for|cont|mod|hon|[a-z]+[hd]w)est)"
    r"(?P<adjectif>[a-z]{3,}est)"
)
PLACE = re.compile(r" ?(?:[,.;:()\n]|$)| (?:place|position|rang|avec|with|at|a)\b")
# The claim is then about some of the rows only, or is denied.
RESTRICTION = parmi(
    r"deuxieme|seconde?|troisieme|third|apres|derriere|hors|sauf|parmi|among|after|behind|exclu\w+"
    r"|apart|except|ensuite|next|suivante?|autres?|other|pas|not|ni|une? des|one of|ces?|cette"
)
COMPARATIF = parmi(
    r"(?P<merite>devant|devanc\w+|ahead of|beats?|out(?:perform|sold|sell|pac)\w*"
    r"|suivie?s? (?:d[eu']|par)"
    r"|followed by|derriere|behind|trails?|mieux qu[e'])"
    r"|depass\w+|exced\w+|exceed\w*|surpass\w*|(?:sup|inf)erieure?s?|au-dessus|en dessous|sous"
    r"|above"
    r"|below|under|short of|(?P<depuis>(?:up|down) (?:on|from))|(?:plus|moins|more|less"
    r"|fewer)(?: de [a-z']+)? (?:qu[e']|than)"
    r"|(?P<adjectif>(?:plus|moins|more|less|fewer|[a-z]+er)(?: [a-z']+){0,2} (?:qu[e']|than))"
)
TERME = re.compile(r"(?: ?[a-z']+){0,4}+ ?")
CONCESSION = parmi(
    r"mais|moins de|fewer(?! than)|malgre|pourtant|seulement|but|despite|though|although|only|yet"
)
MOINDRE = parmi(
    r"moins|minimum|less|least|fewer|pire|worst|derniere?|last|ferme|derriere|behind|trails?"
    r"|inferieure?s?"
    r"|dessous|sous|below|under|short|down"
)
QUALITE = parmi(
    r"(?:(?P<petit>faibl|bas\b|basse|petit|court|rare|calme|sobre|leger|low|small|short[e]|cheap"
    r"|fewest"
    r"|quiet|weak|light)|(?P<rapide>rapide|vite|fast|quick)|(?P<lent>lent|slow)|elev|fort|gros"
    r"|grand"
    r"|important|haut|frequent|vendu|long|cher|couteu|lourd|charg|high|larg|big|bus[iy]|great|heav"
    r"|expensive|costl|strong|popula)[a-z]*"
)

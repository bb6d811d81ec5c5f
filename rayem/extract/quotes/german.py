"""The wording of tags in German news."""

from rayem.extract.quotes.wording import Wording, either, one_of

_WEAK = one_of("""
sag erklär beton mein erläuter ergänz bestätig warn kritisier äußer forder erzähl argumentier
versicher twitter frag klag beklag monier bekräftig glaub verlang kommentier mahn schätz beschuldig
mitteil
""")
_WEAK_IN_E = one_of("bericht meld behaupt verkünd antwort vermut befürcht")
_OTHER = one_of("""
schr(?:eibt|ieb|ieben|eiben) verspr(?:icht|ach|achen|ochen) unterstr(?:eicht|ich) fordern hoffte?
entgegnete erwiderte verriet gestand bestritt dementierte gelobte drohten? appellierte urteilte rief
h(?:eißt|ieß)_es verlautete mitgeteilt gesagt geschrieben angekündigt ankündigte angab(?:en)?
bekannt_?(?:gab|gaben|gegeben) hinzufügte eingeräumt vorgeworfen aufgefordert
""")
# A verb, and after the dots its particle, which ends the clause.
_SEPARABLE = one_of("""
teil(?:t|ten?|en)…mit g(?:ab|aben|ibt)…(?:an|zu|bekannt|zu_bedenken) kündig(?:t|ten?)…an
füg(?:t|ten?)…(?:hinzu|an) räum(?:t|ten?)…ein w(?:arf|arfen|irft|erfen)…vor h(?:ob|ebt)…hervor
w(?:ies|iesen|eist)…(?:hin|zurück) stell(?:t|ten?)…(?:fest|klar) f(?:uhr|ährt)…fort führte?…aus
g(?:eht|ehen|ing|ingen)…davon_aus schl(?:ug|ugen|ägt)…vor deutete…an machten?…(?:deutlich|klar)
sprach(?:en)?_sich…aus
""").replace("…", r"\b[^,:]* ")
_VERB = rf"\b(?:{_SEPARABLE}(?=[,:.]|$)|(?:(?:{_WEAK}|{_WEAK_IN_E}e)(?:t|ten?|e?n)|{_OTHER})\b)"
# These report a statement with an object. After an opener, the speaker follows the verb.
_REPORT = one_of("""
kritisierten? forderten? bezeichneten? warnten? verurteilten? lobten? begrüßten? dankten? nannte
sprach(?:en)?_von
""")
_OPENER = one_of("Am Im In An Auf Bei Nach Vor Zudem Außerdem Zuvor Dabei Zugleich Ferner")
_SUBJUNCTIVE = one_of("""
sei seien habe werde könne müsse solle wolle dürfe gebe gehe stehe liege komme bleibe lasse ließe
gelte handele handle wisse sehe mache brauche bestehe fehle befinde rechne hoffe hätten
""")
_ACCOUNT = one_of(r"""
Angaben? Aussagen? Ansicht Auffassung Informationen Einschätzung(?:en)? Worten Meinung Darstellung
Auskunft Mitteilung Bericht(?:en)? Schätzung(?:en)? Erkenntnissen Meldung(?:en)? Recherchen
Empfehlung [A-ZÄÖÜ][\w-]+(?:angaben|-Angaben|berichten|informationen)
""")

_ARTICLE = one_of("de[mnrs] die das eine[mnrs]? seine[mnr] ihre[mnr] diese[mnr] vo[mn] für aus")
_NAME = r"[A-ZÄÖÜ][^\s,;:]*"
_NOUN = rf'(?:[a-zäöüß-]+e[mnrs]? ){{0,2}}[„"“»]?{_NAME}'
_ATTRIBUTE = rf"(?:de[rs]|eine[rs]|vo[mn]|für|und) (?:de[mnr] )?{_NOUN}"
_PHRASE = rf"(?:{_ARTICLE} ){{0,2}}{_NOUN}(?: (?:{_ATTRIBUTE}|{_NAME})){{0,8}}"
_APPOSITION = r"(?:,(?! d[aei]\w+ [a-z]| w)(?: [^\s,]+){1,8}(?<![a-zäöü]t),(?= [a-z]))?"
_CLAUSE = rf'(?:(?:dass|daß|ob|wie|warum)\b|[„"“»]|[^,]*\b{_SUBJUNCTIVE}\b)'
_INFINITIVE = r"[^,]*\b(?:zu \w+|\w+zu\w+en)[,.]"
_AFTER_PAUSE = r'(?:(?<=[,–] )|(?<=[“”"«] ))'
# A tag after its quotation ends with the sentence, before a second verb, or where that goes on.
_GOES_ON = rf"(?:„|und |{_SUBJUNCTIVE}\b|(?!{_CLAUSE})[a-z])"
_REST = (
    r"(?!d(?:er|ie|as|e[mn]|essen|eren)\b|w[aeio]|als\b|nachdem|bevor)[a-zäöüß ]+[,.]"  # no noun
)
_TAG_END = rf"(?:\.?$|(?= und {_VERB})|,(?! {_CLAUSE}| und| {_REST})[^:„]*\.$|,(?= {_GOES_ON}))"

WORDING = Wording(
    verb=either(_VERB, rf"\b(?:{_REPORT}|[Ll]aut|zufolge|so|[Nn]ach (?:\w+ )?{_ACCOUNT})\b"),
    beside=either(
        rf"\b[Ll]aut (?!de\w+ d\w\w ){_PHRASE}{_APPOSITION}",
        rf"\b[Nn]ach (?:\w+ )?{_ACCOUNT}\b(?: {_PHRASE})?{_APPOSITION}",
        rf"(?:^[^,]{{1,70}}|\b{_PHRASE}) zufolge\b",
        # Wie die Stadt mitteilte, hält die Mauer.
        rf"(?:^Wie|(?<=, )wie) [^,]*(?:, [^,]*,[^,]*)??{_VERB}(?: ha\w+| wurde| wird)?"
        r"(?:,(?! dass)|\.?$)",
        # Die Mauer sei sicher, so Roth.
        rf"{_AFTER_PAUSE}so (?!dass|daß|wie)(?:[^\s,]+ ){{0,9}}?(?:„?{_NAME}|er|sie|weiter)"
        rf"{_TAG_END}",
        # Die Mauer sei sicher, sagte Roth.
        rf"{_AFTER_PAUSE}(?={_VERB})\w+(?: [^\s,:]+)+?{_TAG_END}",
    ),
    before=either(
        rf"{_VERB}[^,:„]*(?::|,(?= {_CLAUSE}| {_INFINITIVE})|,[^,:]*[,:](?= {_CLAUSE}))",
        r"\b(?:sagten?|erklärten?|meinten?|betonten?),",
        rf"(?:^{_OPENER}\b[^,]*? {_REPORT} (?:er|sie|{_PHRASE})|\b{_REPORT})\b(?= [^,]{{15}})",
    ),
    back=either(rf"(?:Dies|Das) {_VERB}[^,:]*(?:,[^,]*)?\.$"),
    second=either(
        rf"(?:und|aber|sowie) (?:hat |hatte )?(?:{_VERB}|\w+,$)",
        rf"{_VERB}[^A-ZÄÖÜ]*$(?<! e[rs][,.:])(?<! sie[,.:])",
    ),
    writer=either(
        r"\b(?:[Ii]ch|[Ww]ir|[Mm]an|du)\b",
        r"^\W*(?:(?:um )?zu \w+|Stell\w* (?:Sie sich|dir)|Es (?:ist|war|wird))",
        r"^\W*D(?:as|ies) (?:heißt|bedeutet|zeigt)",
    ),
    unsaid=either(
        r"\b(?:nicht|nie|niemand)\b[^,]*\W*$",
        r"\b(?:wurden?|wird|werden)\b[^,]* (?:ge\w+t|\w+iert|\w+ge\w+(?:t|en)),$",
    ),
    relative=either(r"(?:der|die)(?: [a-zäöüß]+)+,$"),
    pronoun=either(r"\W*(?:dass )?(?:er|sie|es)\b"),
    subjunctive=either(
        rf"(?:[^,:]*,)?[^,:]*(?<!\b[Ii]ch )\b{_SUBJUNCTIVE}\b(?! ich| (?:es )?denn)"
    ),
)

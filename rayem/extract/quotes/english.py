"""The wording of tags in English news."""

from rayem.extract.quotes.wording import Wording, either, one_of

# These can be followed by a clause without "that", and can stand after what is said.
_SAY = one_of("""
said says say(?!,) told tells added adds wrote writes argue[ds] explain(?:s|ed) insist(?:s|ed)
claimed warned noted reported reports(?=[,.]) suggest(?:s|ed) tweeted admit(?:s|ted) believes?
recalled replied responded(?=[,.:]) continued(?=[,.:]) stated acknowledge[ds] concede[ds] asked
declared testified alleged(?=_(?:that|he|she|they|the)) contend(?:s|ed) stressed predict(?:s|ed)
thinks confirm(?:s|ed) announce[ds] quipped joked assert(?:s|ed) complained conclude[ds] estimates
""")
_SAYING = one_of("""
saying telling arguing noting claiming insisting suggesting explaining
(?:adding|warning|writing|stating)(?=_that|[:,]?_["“])
""")
# These need "that", or a quotation.
_THAT = one_of("""
argue claim(?<!s_claim) claims warns? notes? reports? suggest insist states? maintain(?:s|ed)? found
finds show(?:s|ed)? indicate[ds]? reveal(?:s|ed) recommend(?:s|ed) fears? feared worr(?:y|ies|ied)
hope[ds] agree[ds]? ruled point(?:s|ed)_out emphasi[sz]ed estimated? reiterated observed felt feels
thought believed commented remarked posted reads? countered charged repeated signal+ed made_clear
""")
# These report a statement with an object or an infinitive.
_REPORT = one_of("""
accuse[ds] urge[ds] vow(?:s|ed) pledge[ds] promise[ds] threaten(?:s|ed)_to den(?:ies|ied) thanked
call(?:s|ed)_(?:for|on) critici[sz]e[ds] praise[ds] condemn(?:s|ed) blame[ds] describe[ds] cited
denounce[ds] demanded propose[ds] dismissed(?=_[^,]{1,60}_as_) questioned appealed_(?:for|to)
warns_of expressed apologi[sz]ed recounted slammed called(?!_an?_|_(?:the_)?["“])(?=_[^,]{1,50}["“])
""")
_VERB = f"(?:{_SAY}|{_SAYING}|{_THAT}|{_REPORT})"

_WORD = r'[^\s,"“”]+'
_DAY = r"(?:[A-Z][a-z]+day|week|month|year|today|yesterday)(?: morning| night| evening| afternoon)?"
_OCCASION = (
    rf"(?: (?:on |last |this |late |early )*{_DAY}"
    r"| in an? (?:\w+ )?(?:statement|interview|e-?mail|tweet))*"
)
_PLACE = r' (?:in|at|on|during|to|of) [^,"“]{1,80}?'
_ADDRESSEE = r"(?:the |an? |his |her )?(?:[A-Z][\w.'’&-]*(?: [A-Z][\w.'’&-]*){0,4}|[a-z]+)"
_CONJUNCTION = one_of("and but who which that while when where because although though after if or")
_AFTER_PAUSE = rf"""(?:(?<=[,–—] )|(?<=[,!?]["”’'] )|(?<=["”’'], ))(?!{_CONJUNCTION}\b)"""
_APPOSITION = r"(?:(?:an?|the|who|whose|which|its|their|one|an?other)\b|[A-Z]|[\w -]+ (?:of|for) )"
_TELL = one_of("told tells telling asked inform(?:s|ed)")
_MORE = r"[,:]?(?= \S)"
# After one of these, the word is an adjective or a noun, as in "the proposed law".
_NO_ARTICLE = r"\b" + "".join(
    rf"(?<!\b{w} )" for w in ("[Aa]", "[Aa]n", "[Tt]he", "of", "his", "their")
)
_IMPERATIVE = one_of("""
let imagine suppose remember consider note see think say guess assume ask make_sure keep_in_mind
please do don[’']t
""")
_NO_SOURCE = one_of(r"""
to i we you one(?!_of|_\w+_\w) who_knows knowing seeing hoping thinking
it(?:_is|_was|[’']s|_seems|_turns)
(?:this|that|which)_(?:\w+_)?(?:means|shows|suggests|demonstrates|indicates)
""")
_PASSIVE = one_of("is are was were be been being get got")

WORDING = Wording(
    verb=either(rf"\b(?:{_VERB}|[Aa]ccording to)\b"),
    beside=either(
        r"^According to [^,;]+(?:,|$)",
        rf"\b[Aa]ccording to [^,;]+(?:, {_APPOSITION}[^,;]*\.$|,|$)",
        rf"{_AFTER_PAUSE}(?:the|an?) \w+ (?:found|finds|shows|showed|ruled),",
        # Ferries, she added, could sail.
        rf'{_AFTER_PAUSE}(?:{_WORD} ){{1,4}}?{_SAY}{_OCCASION},(?! \W?that| ["“])',
        # It is safe, the mayor told reporters on Friday.
        rf"{_AFTER_PAUSE}(?:{_WORD} ){{1,7}}?{_SAY}(?:(?<=told) {_ADDRESSEE})?{_OCCASION}"
        rf"(?:{_PLACE})?\.?$",
        # "It is safe," said a diver.
        r"""(?<=[,!?]["”’'] )(?:said|says|writes|wrote|added|adds|asked) [^"“]*\.$""",
        # It is safe, said Ann Roe, the mayor.
        rf'{_AFTER_PAUSE}(?:said|says|writes|wrote)(?: [A-Z][^\s,]*){{1,5}}(?:, [^"“]*)?\.$',
    ),
    before=either(
        rf'\b{_TELL} (?:[^,"“]{{1,60}}?(?= that )|{_ADDRESSEE}){_OCCASION}{_MORE}',
        rf"{_NO_ARTICLE}(?:{_SAY}|{_SAYING})\b"
        rf"""(?:{_PLACE}(?= that |[,:] ["“'‘])|{_OCCASION}){_MORE}""",
        rf'{_NO_ARTICLE}{_THAT}{_OCCASION}(?= that |[:,]? ["“]){_MORE}',
        rf"{_NO_ARTICLE}{_REPORT}(?! by | me | us ){_OCCASION}{_MORE}",
    ),
    back=either(r"(?:That|This)(?:[’']s| is| was) according to "),
    second=either(
        rf"(?:and|but|before|while)? ?(?:\w+ly |also |then |later |has |had )*{_VERB}\b",
        r"(?:and|but) (?:has |had )?\w+ed$",
        r"[a-z]+ing\b",
    ),
    writer=either(
        r"^(?!.* (?:said|says|told|wrote)\b)"
        rf"\W*(?i:(?:(?:and|but|so|now|just|if|when|as|that) )?(?:{_IMPERATIVE}|{_NO_SOURCE}))\b",
        r"\b(?:I|[Ww]e|[Yy]ou)(?:[’']\w+)? (?:\w+ ){0,2}\w+\W*$",
        r"\b(?:to (?:see|know|say|find out|ensure|show|ask|tell \w+)|me|us)\W*$",
    ),
    unsaid=either(
        rf"(?:\b(?:{_PASSIVE}|not|never)|n[’']t) (?:\w+ly |also |now |later )?{_VERB}\b"
        rf"(?:(?! {_SAY}\b).)*$"
    ),
    relative=either(r"who\b"),
    pronoun=either(r"\W*(?:that )?(?:he|she|they|it|who|which)\b"),
)

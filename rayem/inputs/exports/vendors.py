"""How each vendor lays its articles out as lines, whether in a text, Word or HTML file.

The patterns see lines without their indents. `^` and `$` are a line's edges, and the blanks
inside a pattern mean nothing unless they are escaped.
"""

from typing import NamedTuple

from rayem.inputs.exports.dates import DATE

LINE = r"(?:.++\n++)"  # with the blank lines after it
PARAGRAPH = r"(?:(?:.++\n)++\n*+)"
REST = r"(?s:.*)"
DATED = rf"(?=.{{0,40}}?(?-x:{DATE}))"
LABEL = r"(?:[^\W\d_][\w\ /'’()-]{0,40}?\ ?:(?!//))"
COPYRIGHT = r"(?:(?i:copyright|©|\(c\))(?i:\W|c\b)*+\d{4}\b)"


class Vendor(NamedTuple):
    """A named group of `heads` or `tails` is a column, and the first pattern that fits counts.

    The group `fields` holds labelled lines, each of which is a column. The article's text is what
    lies between its head and its tail.
    """

    name: str
    sign: str  # shows, near the start of a file, that it is this vendor's
    heads: tuple[str, ...]
    tails: tuple[str, ...]
    opens: str = "(?!)"  # the line that an article starts with
    closes: str = "(?!)"  # the line that it ends with
    ends: str = "(?!)"  # shows that a file's last article is whole, if no line closes it
    label: str = LABEL
    covers: tuple[str, ...] = ()  # what may stand before an article, or in place of one
    notice: str = "(?!)"  # what is no part of an article, at the start of any line


# The columns that labels fill besides their own: first English labels, and then translated ones.
ENGLISH = {
    "title": "headline hd",
    "site": "publication_title sn",
    "published": "publication_date pd publication_info",
    "byline": "author by",
    "author": "byline by",
    "section": "se",
    "length": "wc",
    "language": "language_of_publication la",
    "url": "document_url",
    "id": "proquest_document_id",
    "copyright": "cy",
    "edition": "ed",
    "page": "pg",
    "time": "et",
    "source_code": "sc",
    "publisher": "pub",
    "subject": "ns",
    "region": "re",
    "company": "co",
    "industry": "in",
}
TRANSLATED = {
    "title": "titel titre título kop überschrift",
    "site": "titel_der_publikation titre_de_publication título_de_publicación",
    "published": "publikationsdatum date_de_publication fecha_de_publicación",
    "byline": "autor auteur",
    "section": "rubrik rubrique sección sectie",
    "length": "länge longueur lengte longitud",
    "language": "sprache langue taal idioma",
    "load_date": "ladedatum update date_de_chargement date_chargement fecha_de_carga fecha_carga",
    "id": "proquest_dokument_id id_de_document_proquest id_del_documento_de_proquest",
}
# The fields that a tree keeps as columns, besides those of the two tables. Any line with a colon
# can pass for a label, so the others share one column, or a large archive would have thousands.
KEPT = """abstract caption classification contact correction correction_date country_of_publication
    credit database dateline document_type geographic graphic highlight identifier_keyword issn
    issue journal_code location notes organization pages people person place_of_publication
    publication_subject publication_type publication_year series source source_type subtitle ticker
    type volume"""

_NUMBER = r"""(?:\d+\ (?:of|de|van|von|di)\ \d+\ DO[CK]UMENT\w*
    |Do[ck]umento?\ \d+\ (?:of|von|de|van|di|sur)\ \d+)"""
_ABOVE = r"""(?:(?:BYLINE|AUTHOR|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|SERIES|EDITION|HEADLINE
    |AUTOR|RUBRIK|LÄNGE|ÜBERSCHRIFT|AUTEUR|RUBRIQUE|LONGUEUR|TITRE|ENCART|ORIGINE-DEPECHE
    |LENGTE|KOP|SECTIE|SECCIÓN|LONGITUD)\ ?:)"""
_BELOW = r"""(?:(?:LANGUAGE|GRAPHIC|NOTES|TYPE|PUB-TYPE|PUBLICATION-TYPE|DOCUMENT-TYPE|JOURNAL-CODE
    |URL|SUBJECT|CORRECTION|CORRECTION-DATE|CONTACT|SPRACHE|GRAFIK|LANGUE|TAAL|IDIOMA)\ ?:)"""
_LOADED = r"(?:(?:LOAD-DATE|DATE-CHARGEMENT|UPDATE|FECHA-CARGA)\ ?:.{1,30}\d{4}.{0,12}$)"
_CAPITALS = r"(?:[A-ZÀ-Ý][A-ZÀ-Ý\ -]{1,30}:(?!//))"
_MASTHEAD = rf"""{LINE}(?P<copyright>{COPYRIGHT}{PARAGRAPH})?
    (?P<site>(?:(?!{_ABOVE}){PARAGRAPH}){{1,2}}?)(?P<published>{DATED}{LINE})
    (?P<edition>(?<!\n\n)(?=(?:.++\n){{1,4}}\n)(?!{_ABOVE}){PARAGRAPH})?
    (?P<also_dated>(?-x:{DATE})\n++)?"""
_TOP = rf"""(?P<fields>(?:(?:{_CAPITALS}{PARAGRAPH}){{0,2}}?{_ABOVE}{PARAGRAPH})++)
    (?:(?:BODY|TEXT|TEXTE|TEKST)\ ?:\s*+)?"""
NEXIS = Vendor(
    "nexis",
    sign=rf"\d+\ \w+\ \d+\ DO[CK]UMENT\w*$ | {_NUMBER}\n++{LINE}{{1,16}}?{_ABOVE}",
    opens=rf"\W*{_NUMBER}",
    heads=(
        rf"{_MASTHEAD}(?P<title>(?:(?!{_ABOVE}){PARAGRAPH}){{0,3}}){_TOP}",
        rf"{LINE}(?P<site>{PARAGRAPH})(?P<title>(?:(?!{_ABOVE}){PARAGRAPH}){{0,3}}){_TOP}",
        rf"{_MASTHEAD}(?P<title>{PARAGRAPH})",
    ),
    tails=(
        rf"(?P<fields>(?:{_BELOW}{PARAGRAPH})*+{_LOADED}(?!{REST}^{_LOADED}){REST})",
        rf"(?P<fields>{_BELOW}{PARAGRAPH}(?:(?:{_CAPITALS}|{COPYRIGHT}){PARAGRAPH})*+\Z)",
        rf"(?P<fields>{COPYRIGHT}{LINE}{{1,3}}\Z)",
    ),
    # Its last line is whole, or its number is the last one.
    ends=r"\n\Z | (?i:reserved|vorbehalten|réservés)\W*\Z | \A\D*(\d+)\D+\1\b",
    label=_CAPITALS,
    covers=(rf"(?!\W*{_NUMBER}$){REST}",),
)

_END = r"""(?:End\ of\ Document|Ende\ des\ Dokuments|Fin\ du\ document|Einde\ van\ document
    |Fin\ del\ documento)"""
_BODY = r"(?:(?:Body|Text|Texte|Corps|Textkörper|Cuerpo)\n++)"
_LOAD_DATE = r"(?:(?:Load-Date|Ladedatum|Date\ de\ chargement|Fecha\ de\ carga)\ ?:)"
_BEFORE_BODY = rf"(?:(?!{_BODY}){LINE})"
_TITLE = rf"(?P<title>(?:.*;\n++){{0,3}}{LINE})"
_SOURCE = rf"(?P<details>{_BEFORE_BODY}{{0,2}}?)(?P<site>{LINE})(?P<published>{DATED}{LINE})"
_REQUEST = r"(?:Client/Matter|Search\ Terms|Search\ Type|Narrowed\ by|Job\ Number)"
_CLASSES = r"(?:(?:Language|(?:Publication|Document)-Type|Journal\ Code|Correction-Date)\ ?:)"
_CAPTION = r"(?=.*?(?i:photo|picture|image|credit|caption|foto|map\b|chart|©))"
NEXIS_UNI = Vendor(
    "nexis",
    sign=rf"""(?:Length|Länge|Longueur|Longitud)\ ?:.+\n++{LINE}{{0,12}}?{_BODY}
        | Client/Matter:.*\n++Search\ Terms:
        | Body\n++{LINE}{{0,500}}?{_END}$ | {_LOAD_DATE}.+\n++{_END}$""",
    closes=_END,
    heads=(
        rf"{_TITLE}?{_SOURCE}(?P<fields>{_BEFORE_BODY}{{0,40}}){_BODY}",
        rf"{_TITLE}(?P<site>(?!{LABEL}){_BEFORE_BODY})?(?P<fields>{_BEFORE_BODY}{{0,12}}){_BODY}",
        rf"{_TITLE}{_SOURCE}(?P<fields>(?:(?:{COPYRIGHT}|{LABEL}){LINE})*+)",
    ),
    # "Notes" may be a subheading, so it stays in the text. So does a "Graphic" above prose.
    tails=(
        rf"""(?:Graphic\n++(?P<graphic>(?:{_CAPTION}{LINE}){{1,40}}?|{LINE}))?
        (?P<fields>Classification\n++(?={_CLASSES}){_BEFORE_BODY}+?
            |(?:(?={_CLASSES}){LINE})*?(?={_LOAD_DATE}){LINE}{{1,8}}?)?{_END}\n*+\Z""",
    ),
    covers=(
        # The cover lists the articles, and the first one's title comes again where that starts.
        rf"{LINE}{{0,12}}?1\.\s*(?P<first>.++\n)\n*+{_BEFORE_BODY}*?(?=(?P=first))",
        rf"{_BEFORE_BODY}*{_REQUEST}{LINE}{_BEFORE_BODY}*?(?={LINE}{{2}}(?!{LABEL}){DATED}|\Z)",
    ),
    notice=r"""\W*About\ LexisNexis\ ?\|.* | Page\ \d+\ of\ \d+$
        | (?:Original\ Gesamtseiten-PDF|Link\ naar\ PDF|PDF-bestand\ van\ dit\ document
            |Bekijk\ de\ oorspronkelijke\ pagina:.*|Link\ to\ (?:PDF|Image))$""",
)

WORDS = r"\d[\d,.\ ]*\ ?(?:[wW]ords?|mots?|W[öo]rte?r?|palabras|parole|palavras|слов\w*|語|字)"
ACCESSION = r"(?:Do[ck]umento?|Документ|文書|文件)\ +"
LANGUAGES = """(?i:english|french|german|spanish|italian|portuguese|russian|dutch|swedish|norwegian
    |danish|finnish|polish|czech|slovak|hungarian|bulgarian|turkish|catalan|arabic|japanese|korean
    |chinese.*|anglais|français|allemand|espagnol|englisch|deutsch|französisch|inglés|español
    |inglese|italiano|português|nederlands|русский|日本語|中文.*)"""
RIGHTS = r"(?i:©|\(c\)|copyright|rights\ reserved|droits|rechte\b|derechos|diritti)"
_NAME = r"(?:[A-ZÀ-Ý][\w.'’-]*+(?:\ [A-ZÀ-Ý][\w.'’-]*+){1,2})"
_BY = r"(?:(?:By|BY|Von|Par|Por|Di|Door)\ )"
_BYLINE = rf"(?:{_BY}|(?:\S++\ ?){{1,4}}$|{_NAME}(?:(?:,|\ and|\ und|\ et)\ {_NAME})+$)"
_DOCUMENT = rf"{ACCESSION}(?P<id>\w{{20,30}})\n*+\Z"
FACTIVA = Vendor(
    "factiva",
    sign=rf"""{WORDS}\n++(?-x:{DATE})\n++
        (?:{LINE}{{1,8}}?(?:{LANGUAGES}$|.*?{RIGHTS})|{LINE}{{1,500}}?{ACCESSION}\w{{20,30}}$)""",
    closes=rf"(?:AN\W+)?{ACCESSION}\w{{20,30}}",
    heads=(
        rf"""(?P<section>(?=\S++\n){LINE}(?!{_BY})|{LINE}{{0,3}}?)
        (?P<title>(?P<long>(?=(?:[^\s;]++\ ){{4}}))?{LINE})
        (?P<byline>(?(long)|(?={_BYLINE})){LINE})?
        (?P<length>{WORDS}\n++)(?P<published>{LINE})(?P<time>\d\d?:\d\d.*\n++)?(?P<site>{LINE})
        (?:(?P<source_code>\w{{1,12}}\n++)?(?P<page>(?:.{{1,80}}\n++){{0,5}}?)
            (?P<language>{LANGUAGES}\n++))?
        (?P<copyright>(?=.{{0,200}}$).*?{RIGHTS}.*\n++)?""",
    ),
    tails=(
        rf"""(?P<subject>(?:[a-z0-9]{{2,10}}\ :\ .*\n++)*+)
        (?P<publisher>(?:(?:[A-Z][\w.,'’()-]*+|&)\ ){{1,8}}
            (?:Inc|Ltd|Limited|LLC|Company|GmbH|AG|KG|SAS?|[Pp]lc)\.?\n++)?{_DOCUMENT}""",
    ),
    covers=(
        rf"(?:Search\ Summary|Zusammenfassung\ der\ Suche|Résumé\ de\ la\ recherche){REST}",
        # a table of contents
        rf"(?:(?!(?:WC\W+)?{WORDS}$){LINE})*.*[^.\n](?:\.{{8,}}+\ ?|\t)\d+\n++",
    ),
    notice=r".{0,30}©\ ?\d{4}\ Factiva,\ Inc.* | (?:Factiva|Dow\ Jones)$",
)

CODES = "SE CLM HD BY CR WC PD ET SN SC NGC GC ED PG VOL LA CY CT RF ART CO IN NS RE IPC IPD PUB"
_CODE = rf"(?:(?:{CODES.replace(' ', '|')}|AN)(?:\s*\|\s*|\s+))"
_CODE_BELOW = r"(?:(?:CT|RF|ART|CO|IN|NS|RE|IPC|IPD|PUB)(?:\ *[|\t\n]|\ \ |\ (?=\w+\ :\ )))"
FACTIVA_WITH_CODES = FACTIVA._replace(
    sign=rf"WC\W+{WORDS}\W+PD\b",
    heads=(rf"(?P<fields>{_CODE}{LINE}{{1,60}}?)(?:LP|TD)(?:\s*\|\s*|\s+)",),
    tails=(
        rf"""(?P<fields>(?:(?:{_CODE_BELOW}|PUB\ )\s*+{PARAGRAPH}?.*+\n*+)*?)
        (?:AN\W+)?{_DOCUMENT}""",
    ),
    label=_CODE,
    covers=(*FACTIVA.covers, rf"(?:(?!{_CODE}){LINE}){{1,12}}(?={_CODE})"),
    notice=rf"{FACTIVA.notice} | TD(?:\ *[|\t]\s*|\ \ +|$|\ (?!Bank|Ameritrade|Securities))",
)

_FULL_TEXT = r"(?:(?:Full\ [Tt]ext|Volltext|Texte\ intégral|Texto\ completo)\ ?:)"
_ID = r"(?:(?:ProQuest.[dD]o[ck]ument.ID|ID\ del?\ documento?\ (?:de\ )?ProQuest)\ ?:)"
_INDEX = rf"""(?:(?:Subject|Narrow\ subject|Broad\ subject|Business\ indexing\ term|Location|People
    |Company\ /\ organization|Classification|Identifier\ /\ keyword|Credit|URL|Title|Thema|Sujet
    |Materia|Titel|Titre|Título|Publication\ (?:title|date|year))\ ?:|{_ID})"""
_RULE = r"(?:_{50,}|Do[ck]umento?\ \d+\ (?:of|von|de|sur)\ \d+)"
_PROQUEST_TOP = rf"(?:{_RULE}\n++)?(?P<title>(?!{_FULL_TEXT}){LINE})?"
PROQUEST = Vendor(
    "proquest",
    sign=rf"{_ID} | Publication\ info:.+\n++{LINE}{{0,12}}?{_FULL_TEXT}",
    opens=_RULE,
    heads=(
        rf"{_PROQUEST_TOP}(?P<fields>{LINE}*?){_FULL_TEXT}\s*+(?:Not\ available\.?\n++)?",
        rf"{_PROQUEST_TOP}(?P<fields>{LINE}*?)(?={_INDEX})",
    ),
    tails=(
        rf"(?<=\n\n)(?P<fields>(?={_INDEX})(?:(?={LABEL}){PARAGRAPH}){{0,80}}?{_ID}{REST})",
        rf"(?P<fields>(?={_INDEX})(?:(?={LABEL}){LINE}){{0,80}}?{_ID}{REST})",
        rf"(?P<fields>(?={_INDEX})(?:(?={LABEL}){LINE}){{2,}}+\Z)",
    ),
    ends=rf"^{_ID}.*\n(?:{REST}\n|{REST}^Database:.+)?\Z",
    covers=(
        rf"""(?!{REST}^(?:{_FULL_TEXT}|{_ID}))(?:(?!{_RULE})|{_RULE}\n++(?:\Z
            |(?=.*(?:ProQuest|Table\ of\ contents|Bibliography|Contact\ us|Search\ Strategy))))
        {REST}""",
    ),
)

_LINK = r"(?:ProQuest\ document\ link|Link\ zum\ ProQuest-Dokument|Lien\ de\ document\ ProQuest)"
_TEXT_HEADING = r"(?:(?:FULL\ TEXT|VOLLTEXT|TEXTE\ INTÉGRAL)\n++)"
_DETAILS = r"(?:DETAILS|DÉTAILS)\n++"
_CITATION = rf"(?:(?=.*[.;]\ .*\d{{4}}){LINE})"
_CITED = rf"(?P<title>{LINE})(?P<publication_info>{_CITATION})?{_LINK}\n++"
_ABSTRACT = rf"(?:(?:ABSTRACT|KURZFASSUNG|RÉSUMÉ).{{0,20}}\n++)?(?P<abstract>{LINE}*?)"
# As RTF, headings take the place of labels, and a table of details ends each article.
PROQUEST_WITH_HEADINGS = Vendor(
    "proquest",
    sign=rf"{_LINK}\n++{LINE}{{0,40}}?(?:{_TEXT_HEADING}|{_DETAILS})",
    closes=r"(?:Database|Datenbank|Base\ de\ données)\ ?:[^.]*",
    heads=(rf"{_CITED}{_ABSTRACT}(?:{_TEXT_HEADING}|(?={_DETAILS}))",),
    tails=(rf"{_DETAILS}(?P<fields>(?={LABEL})(?!{REST}^{_LINK}$){REST})",),
    covers=(rf"(?:(?!{_TEXT_HEADING}|{_DETAILS}){LINE})*?(?={LINE}{_CITATION}?{_LINK}$|\Z)",),
)

# A web page has one of these if it is an export, which is far quicker to test than the signs.
HINTS = (
    *("DOCUMENT", "DOKUMENT", "Document ", "Documento ", "Dokument ", "Документ", "文書", "文件"),
    *("ProQuest", "Client/Matter", "Load-Date", "Length:", "Publication info"),
)
VENDORS = (PROQUEST_WITH_HEADINGS, PROQUEST, NEXIS, NEXIS_UNI, FACTIVA_WITH_CODES, FACTIVA)

"""The text of a DOCX file as Word shows it, with a blank line after each paragraph."""

import io
import re
import zipfile
from typing import Any

from lxml import etree

from rayem.core.errors import BadDocumentError
from rayem.inputs.file import File
from rayem.inputs.streams import check_unpacked

MARGINS = "page headers, footnotes and comments"
NO_PROSE = "hidden text and formulas"
_WORD = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"  # "Strict Open XML Document"
_W = f"{{{_WORD.decode()}}}"
# python-docx would pass over the words inside these, such as an insertion that is being tracked.
_WRAPPERS = "ins moveTo sdt sdtContent smartTag customXml fldSimple dir bdo hyperlink ruby rubyBase"
_MARGIN = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")
_HIDDEN = ".//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]] | .//w:rt"
_BROKEN = (KeyError, StopIteration, AttributeError, TypeError, RuntimeError, etree.LxmlError)


def docx_text(data: bytes, file: File) -> str:
    try:
        body = _body(data, file)
        # A text box is stored twice, and a moved passage also where it was before.
        etree.strip_elements(body, "{*}Fallback", f"{_W}moveFrom")
    except _BROKEN as error:
        raise ValueError(f"it is no whole Word document: {error}") from None
    if body.xpath(".//w:altChunk"):
        raise BadDocumentError("some of its text is in embedded files. Save it again in Word.")
    for hidden in [*body.xpath(_HIDDEN), *body.iter("{*}oMath")]:
        file.leave_out(NO_PROSE, "".join(each.text or "" for each in hidden.iter("{*}t")))
        hidden.clear()
    for run in body.xpath(".//w:rubyBase/w:r"):  # Japanese, with its reading above it
        run.tag = f"{_W}rubyBase"
    for page_break in body.iter(f"{_W}br"):  # It would otherwise join the words beside it.
        page_break.attrib.clear()
    etree.strip_tags(body, *(_W + name for name in _WRAPPERS.split()))
    joined = set(body.xpath(".//w:p[w:pPr/w:rPr/w:del]"))  # A tracked change deletes their ends.
    return "".join(each.text + "\n\n" * (each not in joined) for each in body.iter(f"{_W}p"))


def _body(data: bytes, file: File) -> Any:
    """python-docx's own `Document` refuses strict files, templates and files with macros."""
    from docx.oxml import parse_xml

    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        check_unpacked(sum(part.file_size for part in parts.infolist()), file.options)
        for name in filter(_MARGIN.fullmatch, parts.namelist()):
            xml = parts.read(name).decode(errors="replace").replace("</w:p>", " ")
            file.leave_out(MARGINS, re.sub("<[^<>]*>", "", xml))
        links = parse_xml(parts.read("_rels/.rels"))
        main = next(link for link in links if link.get("Type", "").endswith("/officeDocument"))
        return parse_xml(parts.read(main.get("Target").lstrip("/")).replace(_STRICT, _WORD)).body

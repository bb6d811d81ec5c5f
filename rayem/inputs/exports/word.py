"""The text of DOCX and RTF files, with a blank line after each paragraph."""

import io
import re
import zipfile

from lxml import etree
from striprtf.striprtf import rtf_to_text

from rayem.inputs.file import File
from rayem.inputs.streams import check_unpacked

MARGINS = "page headers, footnotes and comments"
BREAK = "\ue000"  # stands for a line break inside a paragraph
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# python-docx would pass over the words inside these, such as an insertion that is being tracked.
_WRAPPERS = "ins moveTo sdt sdtContent smartTag customXml fldSimple dir bdo"
_DOCX_MARGIN = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")
_RTF_MARGIN = re.compile(r"(?:\\\*)?\\(?:(?:header|footer)[flr]?|footnote|annotation)(?![a-z])")
_PICTURE = re.compile(r"(?<=[ \n])[0-9a-fA-F][0-9a-fA-F\r\n]{256,}")


def docx_text(data: bytes, file: File) -> str:
    from docx import Document

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            check_unpacked(sum(part.file_size for part in parts.infolist()), file.options)
            for name in filter(_DOCX_MARGIN.fullmatch, parts.namelist()):
                xml = parts.read(name).decode(errors="replace").replace("</w:p>", " ")
                file.leave_out(MARGINS, re.sub("<[^<>]*>", "", xml))
        body = Document(io.BytesIO(data)).element.body
        # A text box is stored twice, and a moved passage also where it was before.
        etree.strip_elements(body, "{*}Fallback", f"{_W}moveFrom")
    except (KeyError, AttributeError, TypeError, RuntimeError, etree.LxmlError) as error:
        raise ValueError(f"it is no whole Word document: {error}") from None
    etree.strip_tags(body, *(_W + name for name in _WRAPPERS.split()))
    return "".join(f"{paragraph.text}\n\n" for paragraph in body.iter(f"{_W}p"))


def rtf_text(data: bytes, file: File) -> str:
    rtf = data.decode("latin-1").strip("\0\x1a \t\r\n")
    if "\\bin" not in rtf:  # striprtf is slow over pictures, and decodes only escaped bytes.
        rtf = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", _PICTURE.sub("", rtf))
    rtf = re.sub(r"(?<!\\)\\line(?![a-z]) ?", BREAK, rtf[rtf.index("{") :])
    rtf = rtf.replace("\\fldinst{", "\\fldinst {")  # or a link's address would join the text
    rtf = re.sub(r"(?<!\\)(?=\\deleted(?![a-z0]))", r"\\*", rtf)  # a deletion that is being tracked
    text = _converted(rtf)
    if _RTF_MARGIN.search(rtf):
        with_margins = _converted(_RTF_MARGIN.sub("  ", rtf))
        file.left_out[MARGINS] += len(with_margins.split()) - len(text.split())
    return "".join(f"{line.rstrip('|')}\n\n" for line in text.splitlines()).replace(BREAK, "\n")


def _converted(rtf: str) -> str:
    """striprtf says nothing of a brace too many or too few, so marks around the last one do."""
    try:
        text = rtf_to_text(f"{rtf.removesuffix('}')}\\par {BREAK}}}outside", errors="replace")
    except (LookupError, TypeError, ValueError, OverflowError):
        raise ValueError("it has a control word that cannot be read") from None
    if not (rtf.endswith("}") and text.endswith(BREAK)):
        raise ValueError("its braces do not match, as when a download breaks off")
    return text[:-1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs

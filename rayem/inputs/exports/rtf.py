"""The text of an RTF file, laid out like that of a DOCX file."""

import re
from collections.abc import Iterator

from striprtf.striprtf import charset_map, rtf_to_text

from rayem.inputs.exports.word import MARGINS, NO_PROSE
from rayem.inputs.file import File

BREAK = "\ue000"  # stands for a line break inside a paragraph
_BOX = "\ue001"  # stands before and after the words of a text box
_MARGIN = re.compile(r"(?:\\\*)?\\(?:(?:header|footer)[flr]?|footnote|annotation)(?![a-z])")
_PICTURE = re.compile(r"(?<=[ \n])[0-9a-fA-F][0-9a-fA-F\r\n]{256,}")  # striprtf is slow over it.
_BINARY = re.compile(r"(?<!\\)\\bin(\d{1,10}) ?")
_SHAPE = re.compile(r"\{\s*(?:\\\*)?\\(?:shp|shpgrp|do)(?![a-z])")
# Word writes each box twice, the second time in the manner of older programs.
_BOXES = [re.compile(rf"\{{\s*\\{name}(?![a-z])") for name in ("shptxt", "dptxbxtext")]
_BRACE = re.compile("[{}]")
_UNSEEN = re.compile(r"\\(v|deleted)(?![a-z0])((?:(?!\\(?:\1[0]|plain))[^{}])*+)")
# What striprtf would misread, and how to spell it instead.
_SPELLINGS = {
    r"\\line(?![a-z]) ?|\\u8232 (?!\?|\\')": BREAK,
    r"\\(?:nest)?cell(?![a-z])": r"\\par",
    r"\\fldinst\{": r"\\fldinst {",  # or a link's address would join the text
    r"\\upr\s*\{[^{}]*\}\s*\{\\\*\\ud(?![a-z]) ?": "{",  # of two spellings, that in Unicode
    r"(?<=\\'..)[\r\n]+": "",  # A character of two bytes may be broken over two lines.
}
# striprtf decodes only escaped bytes, and the second byte of a Japanese character may be a letter.
_BYTE = re.compile(r"\\[\\{}]|[\x80-\xff]")
_SECOND_BYTE = re.compile(r"(?<=\\'[89a-fA-F].)[@-\[\]-z|~]")
# The Mac's encodings: the number of each as a font's character set, and as a file's code page.
# Python lacks its Hebrew and Thai, but Windows has their letters in the same places.
_MAC = {
    "mac_roman": (77, 10000),
    "shift_jis": (78, 10001),
    "euc_kr": (79, 10003),
    "gb2312": (80, 10008),
    "big5": (81, 10002),
    "cp1255": (83, 10005),
    "mac_arabic": (84, 10004),
    "mac_greek": (85, 10006),
    "mac_turkish": (86, 10081),
    "cp874": (87, 10021),
    "mac_latin2": (88, 10029),
    "mac_cyrillic": (89, 10007),
}
# striprtf has these character sets under the wrong numbers, and knows none of the code pages.
charset_map.update({charset: name for name, (charset, _) in _MAC.items()})


def rtf_text(data: bytes, file: File) -> str:
    rtf = _PICTURE.sub("", _without_binary(data.decode("latin-1").strip("\0\x1a \t\r\n")))
    rtf = _BYTE.sub(_escaped, rtf[rtf.index("{") :])
    for misread, spelling in _SPELLINGS.items():
        rtf = re.sub(misread, spelling, rtf)
    rtf = _with_boxes(_SECOND_BYTE.sub(_escaped, rtf))
    hidden = " ".join(run for kind, run in _UNSEEN.findall(rtf) if kind == "v")
    file.leave_out(NO_PROSE, _converted(f"{{{hidden}}}"))
    text = _converted(rtf := _UNSEEN.sub("{}", rtf))
    if _MARGIN.search(rtf):
        with_margins = _converted(_MARGIN.sub("  ", rtf)).replace(_BOX, " ")
        file.left_out[MARGINS] += len(with_margins.split()) - len(text.replace(_BOX, " ").split())
    return "".join(f"{line}\n\n" for line in _paragraphs(text)).replace(BREAK, "\n")


def _without_binary(rtf: str) -> str:
    """A picture may be stored as it is, after its length. striprtf loses a brace there."""
    pieces, end = [], 0
    while found := _BINARY.search(rtf, end):
        pieces.append(rtf[end : found.start()])
        end = found.end() + int(found[1])
    return "".join(pieces) + rtf[end:]


def _escaped(byte: re.Match[str]) -> str:
    return f"\\'{ord(byte[0][-1]):02x}"


def _with_boxes(rtf: str) -> str:
    """Each drawing gives way to the words that are written in it."""
    pieces, end = [], 0
    for opening, closing in _groups(rtf, _SHAPE):
        shape = rtf[opening.start() : closing]
        kinds = ([shape[box.end() : last - 1] for box, last in _groups(shape, k)] for k in _BOXES)
        boxes = next(filter(None, kinds), [])
        pieces += [rtf[end : opening.start()], *(f"{{{_BOX}{{\\plain{b}}}{_BOX}}}" for b in boxes)]
        end = closing
    return "".join(pieces) + rtf[end:]


def _groups(rtf: str, opening: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int]]:
    """The outermost groups that open like this, each with its end."""
    end = 0
    while found := opening.search(rtf, end):
        depth, end = 0, len(rtf)
        for brace in _BRACE.finditer(rtf, found.start()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                end = brace.end()
                break
        yield found, end


def _paragraphs(text: str) -> list[str]:
    """A text box follows the paragraph that it is anchored in."""
    ordered, boxes = [], []
    for k, piece in enumerate(text.split(_BOX)):
        if k % 2:
            boxes.append(f"{piece.strip()}\n")
            continue
        rest, end, later = piece.partition("\n")
        ordered += [rest, end, *boxes, later] if end else [rest]
        boxes = [] if end else boxes
    return "".join(ordered).splitlines()


def _converted(rtf: str) -> str:
    """striprtf says nothing of a brace too many or too few, so marks around the last one do."""
    encoding = "mac_roman" if re.match(r"\{\\rtf1?\\mac\b", rtf) else "cp1252"
    for name, (_, page) in _MAC.items():
        if (declared := f"\\ansicpg{page}") in rtf:
            rtf, encoding = rtf.replace(declared, "\\mac"), name
    try:
        text = rtf_to_text(f"{rtf.removesuffix('}')}\\par {BREAK}}}outside", encoding, "replace")
    except (LookupError, TypeError, ValueError, OverflowError):
        raise ValueError("it has a control word that cannot be read") from None
    if not (rtf.endswith("}") and text.endswith(BREAK)):
        raise ValueError("its braces do not match, as when a download breaks off")
    return text[:-1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs

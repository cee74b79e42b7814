"""Check boxes, symbol fonts and invisible characters, as plain text."""

import re

TICKED, UNTICKED = "[x]", "[ ]"
EMPTY_BOXES = "☐□❏❐❑❒▢◻⬜"
TICKS = "✓✔🗸"

# Symbol fonts put their pictures at the codes of letters, or 0xF000 above them.
_FONTS = {
    "wingdings2": dict(zip("£*0OPQRSTV\x97\x98\x99\x9a\x9b", "☐☐☐✗✓☒☑☒☒☒••○○•", strict=True)),
    "wingdings": dict(zip("opqr\xa8\x89xýþûülnuv§Ø\x9f¡àè", "☐☐☐☐☐☐☒☒☑✗✓•■•••••○→→", strict=True)),
    "zapfdingbats": dict(zip("3478lnopqr", "✓✓✗✗•■☐☐☐☐", strict=True)),
    "symbol": dict(zip("·£³±´¸°¹»®¬\xad¯abgdkmD", "•≤≥±×÷°≠≈→←↑↓αβγδκµΔ", strict=True)),
}
_PRIVATE = range(0xF020, 0xF100)
_BOX = re.compile(f" ?([{EMPTY_BOXES}{TICKS}☑☒✅🗹🗷])\ufe0f? ?")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")


def in_font(character: str, font: str) -> str:
    """The character that a symbol font draws for `character`."""
    name = re.sub(r"[^a-z\d]", "", font.rpartition("+")[2].lower())
    family = next((family for family in _FONTS if name.startswith(family)), None)
    is_private = ord(character) in _PRIVATE
    if family is None and character in "\uf0b7\uf0a7":  # Word's bullets, in a font that has lost its name
        return "•"
    # A PDF has already turned Symbol's letters into Greek ones, unless it left them private.
    if family is None or (family == "symbol" and not is_private):
        return character
    code = chr(ord(character) - 0xF000) if is_private else character
    return _FONTS[family].get(code, code if family == "symbol" and code in " 0123456789<=>+-.,()%" else character)


def raised(text: str) -> str:
    """A superscript. Left as plain digits, 10⁹ would read as 109."""
    is_number = re.fullmatch(r"[\d+−-]*\d", text.strip())
    return text.translate(str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")) if is_number else text


def tidy(line: str) -> str:
    """One line with single spaces, no invisible characters, and its boxes as [x] or [ ]."""
    line = _BOX.sub(lambda box: f" {UNTICKED if box[1] in EMPTY_BOXES else TICKED} ", line)
    return " ".join(_INVISIBLE.sub("", line).split())

"""What a chat model's reply claims. A reply that could mean two things is unreadable, never guessed at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from quoth.answers import VERDICTS, AnswerType
from quoth.prompts.lists import InDocument, bare, json_list, lists, unwrapped, values
from quoth.prompts.own_words import LABEL, QUOTE_LINE, SAID_IN_PASSING, is_copied, line_from, own_words

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[\w-]*[ \t]*$|```", re.MULTILINE)
_THINKING = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_IN_QUOTE_MARKS = re.compile(r'"([^"\n]+)"|“([^“”\n]+)”')
_ELLIPSIS = re.compile(r"\s*\[?(?:\.\.\.|…)\]?\s*")
_SOURCE = r"(?:the|this) (?:provided |given )?(?:document|text|passage|record|note|context|information)s?"
_TOLD = r"(?:stated|mentioned|specified|given|found|provided|documented|recorded|available)"
_SILENT = (
    rf"(?:(?:it|this|that|there) is |it |this )?"
    rf"(?:not {_TOLD}|unknown|unclear|unanswerable|(?:cannot|can't) be (?:determined|answered)"
    rf"|no (?:answers?|information|mention)(?: is)?(?: {_TOLD})?|(?:insufficient|not enough) information)"
    rf"(?:(?: (?:of|about|on) [^.,;]{{1,80}})? (?:in|from) {_SOURCE})?"
    rf"|{_SOURCE} (?:does(?: not|n't) (?:say|state|mention|specify|provide|give|contain|explain)|gives no)[^.,;]*"
)
_REFUSAL = re.compile(r"(?:I(?:'m| am) )?sorry\b|I (?:can't|cannot|won't|am unable|'m unable|apologi)|As an AI", re.I)
_BOXED = re.compile(r"\$?\\boxed\{(?:\\text\{)?([^{}]*)\}\}?\$?")
_HEDGE = re.compile(r"\b(?:no|not|neither|either|or|both|maybe|perhaps|than|if|unless|except)\b|n['’]t\b|\bnon-", re.I)
_NOTHING = re.compile(rf"(?:{_SILENT}|none|nothing|n/a|not applicable)(?:$|[.!]|\s+[-–—(])", re.IGNORECASE)
_NO_ITEM = re.compile(
    rf"(?:none|nothing)(?: (?:is |are |was |were )?{_TOLD}| of (?:the above|them|these))\b[^,;]*$", re.I
)
_LIST_NUMBER = re.compile(r"[\s*(]*(?:1|\d{1,2}(?=[.)]))[.)]?[\s*]*")
_ASKS_FOR_NUMBER = re.compile(r"\bhow (?:many|much|old|long|often)\b|\b(?:number|count|total|sum|difference)\b", re.I)
_DOUBT = re.compile(
    r"\b(?:probabl[ye]|possibl[ye]|likely|perhaps|maybe|presumably|apparently|unclear|uncertain|not (?:sure|certain)"
    r"|I (?:think|guess|believe)|seems?|appears? to|might)\b",
    re.IGNORECASE,
)
_VERDICT_WORDS = {"yes": "yes", "no": "no", "not_applicable": r"not[ _-]applicable|n/a"}
_VALUE_ENDS = r"""[*_`"”'\]}]*(?:$|[.,;:!](?!\w)|\s+[-–(]|\s*—|\s+(?:because|since)\b)"""
_CONFLICT = re.compile(
    rf"""[\s*_`"“']*(?:conflicting|conflict|contradictory)(?: evidence)?{_VALUE_ENDS}""", re.I | re.M
)
_PRACTICE = re.compile(
    r"^[ \t*_#-]*(?:\d[.)] *)?[*_]*(?:Q|Question) ?\d?[*_]*[:.].*\n+(?:[ \t*_-]*Quote.*\n+)*"
    r"[ \t*_-]*(?:A|Answer) ?\d?[*_]*[:.].*$",
    re.IGNORECASE | re.MULTILINE,
)
_ALSO_IN_DOCUMENT = "The document holds the same answer line; check that the model did not just repeat it."
_PRACTICE_PAIRS = 3
_FEWEST_QUOTED_WORDS = 3


class UnreadableError(Exception):
    """The reply holds no answer in the form that was asked for."""


class CopiedError(UnreadableError):
    """Its answer line may be the document's."""


@dataclass(frozen=True)
class Claim:
    """The model's answer, not yet checked against the document. No values means "it does not say"."""

    values: list[str]
    quotes: list[str] = field(default_factory=list)
    reasoning: str | None = None
    warnings: tuple[str, ...] = ()
    conflict: bool = False
    is_hedged: bool = False


def parse(
    reply: str,
    type: AnswerType,
    in_document: InDocument,
    *,
    question: str = "",
    choices: Sequence[str] = (),
    reasons_first: bool = False,
    cut_off: bool = False,
    one_value: bool = False,
) -> Claim:
    """Read a reply. `cut_off` says that the provider stopped it, so its last words may be incomplete."""
    text = _BOXED.sub(r"\1", _FENCE.sub("", without_thinking(reply.replace("\r\n", "\n"), in_document)))
    if cut_off:
        text = text.rpartition("\n")[0]
    if not (text := text.strip()):
        raise UnreadableError("it is empty")
    unquoted, own = own_words(text, in_document)
    labels = list(LABEL.finditer(own))
    if own != unquoted and not labels:
        raise CopiedError("its only answer line is copied from the document")
    lines = [f"{label[0]} {line_from(own[label.end() :].lstrip(), 0)}".strip().casefold() for label in labels]
    is_in_document = bool(lines) and in_document(lines[-1])
    if is_in_document and len(set(lines)) > 1:
        raise CopiedError("it gives more than one answer, and the last may be copied from the document")
    before, after = (text[: labels[-1].start()], own[labels[-1].end() :]) if labels else (text, None)
    if after is None and cut_off and (reasons_first or type != "spans"):
        raise UnreadableError("it ends before its answer")
    warnings = (_ALSO_IN_DOCUMENT,) * is_in_document
    try:
        if type == "spans":
            listed, last = own if after is None else after, reasons_first and after is None
            # As a list's item, a value that is not in the document is a wrong answer and not chatter.
            listed = f"1. {listed.strip()}" if one_value else listed
            several = len(lists(listed)) > 1 and not last
            return Claim(
                _spans(listed, in_document, question, last=last),
                _quotes(text, in_document),
                reasoning=text if reasons_first or several or (labels and before.strip("*#_ \n")) else None,
                warnings=warnings + ("The reply held several lists, and only the first was taken.",) * several,
            )
        is_option = any(choice.lower().startswith(("conflict", "contradict")) for choice in choices)
        if type != "free" and not is_option and _CONFLICT.match(own if after is None else after):
            return Claim([], _quotes(text, in_document), text, warnings, conflict=True)
        found = _free(own, after, in_document, question) if type == "free" else _picked(own, after, type, choices)
    except UnreadableError:
        if _REFUSAL.match(text.replace("’", "'")):
            raise UnreadableError("it is a refusal") from None
        raise
    line = (own if after is None else after).strip().partition("\n")[0]
    doubts = [word for word in _DOUBT.findall(line) if word.lower() not in " ".join([question, *choices]).lower()]
    return Claim(found, _quotes(text, in_document), text, warnings, is_hedged=type != "free" and bool(doubts))


def without_practice(reply: str, cut_off: bool) -> str:
    """An analogical reply without its own questions and answers, so that none passes for the real one."""
    if cut_off:
        raise UnreadableError("it ends before its answer")
    reply = reply.replace("\r\n", "\n")
    # One pair alone is the real question, repeated.
    return _PRACTICE.sub("", reply, count=_PRACTICE_PAIRS) if len(_PRACTICE.findall(reply)) > 1 else reply


def without_thinking(reply: str, in_document: InDocument = lambda words: False) -> str:
    marks = [mark for mark in _THINKING.finditer(reply) if not is_copied(reply, *mark.span(), in_document)]
    if marks and not marks[-1][1]:
        raise UnreadableError("it ends while the model is still thinking")
    return reply[marks[-1].end() :] if marks else reply


def _spans(text: str, in_document: InDocument, question: str, *, last: bool) -> list[str]:
    text = text.strip()
    items = json_list(text)
    if items is None and (found := lists(text)):
        items = [item for item in found[-1 if last else 0] if item.strip()]
        if not items:
            raise UnreadableError("its list is empty")
    if items is None:
        return _unlisted(text, in_document, question)
    said = [item for item in items if not _is_nothing(item, in_document)]
    return [value for item in said for value in values(item, in_document, question) if value]


def _is_nothing(item: str, in_document: InDocument) -> bool:
    """ "None" is no span, though the document has the word. A sentence of the document that begins so is one."""
    words = unwrapped(item)
    return bool(_NOTHING.match(words) or _NO_ITEM.match(words)) and not (len(words.split()) > 1 and in_document(words))


def _unlisted(text: str, in_document: InDocument, question: str) -> list[str]:
    """Without list marks, only words of the document can be told from a refusal or from chatter."""
    lines = [line for line in text.partition("\n\n")[0].split("\n") if line.strip()]
    if lines and _is_nothing(lines[0], in_document):
        return []
    found = [value for line in lines for value in values(line, in_document, question)]
    if not found or not all(map(in_document, found)) or _LIST_NUMBER.fullmatch(lines[0]):
        raise UnreadableError("it holds no list")
    return found


def _free(text: str, after: str | None, in_document: InDocument, question: str) -> list[str]:
    said = text if after is None else after
    is_count = after is not None and (_ASKS_FOR_NUMBER.search(question) or "1" not in said)
    if _LIST_NUMBER.fullmatch(said) and not said.strip().isdigit() and not is_count:
        raise UnreadableError("it holds only the number of a list's item")
    items = next(iter(lists(said.strip())), []) if re.match(r"\s*1[.)]\s", said) else []
    if items and all(_is_nothing(item, in_document) for item in items):
        return []
    if items and after is not None and not in_document(after.strip()):
        after = "; ".join(items)
    if after is None:
        *_, last = SAID_IN_PASSING.split(text.strip())
        if last == text.strip() and not (re.fullmatch(r"\W?\d[\d.,]*(?: ?\S+)?", last) or _NOTHING.match(last)):
            raise UnreadableError('it has no "Answer:" line')
        after = last
    value = unwrapped(" ".join(after.strip().partition("\n\n")[0].split()))
    value = value.removesuffix("**") if value.count("**") % 2 else value
    if not any(character.isalnum() for character in value):
        raise UnreadableError('nothing follows "Answer:"')
    if _REFUSAL.match(value.replace("’", "'")) and not in_document(value):
        raise UnreadableError("it is a refusal")
    if re.fullmatch(rf"(?:{_SILENT}|n/a)(?:[.!].*|\s+[-–—(].*)?", value, re.IGNORECASE):
        return []
    return [bare(value) if len(value.split()) <= 3 and value.count(".") < 3 else value]


def _picked(text: str, after: str | None, type: AnswerType, choices: Sequence[str]) -> list[str]:
    if type == "verdict":
        return _option(text, after, {verdict: _VERDICT_WORDS[verdict] for verdict in choices or VERDICTS})
    return _option(text, after, {c: r"\s+".join(map(re.escape, c.rstrip(".").split())) for c in choices}, loosely=True)


def _option(text: str, after: str | None, options: dict[str, str], *, loosely: bool = False) -> list[str]:
    if after is not None:
        lines = [after.strip().partition("\n")[0]]
        lines += [_one_named(lines[0], options)] if loosely else []
    else:
        own = text.strip().split("\n")
        lines = [own[0], own[-1], *(rest.partition("\n")[0] for rest in SAID_IN_PASSING.split(text)[1:])]
    found = {value for line in lines for value in _leading_options(line, options)}
    if len(found) != 1:
        raise UnreadableError("it gives more than one answer" if found else "it gives none of the possible answers")
    return [value for value in found if value]


def _one_named(line: str, options: dict[str, str]) -> str:
    """The option in a short line such as "the left wrist", if it names just one and does not hedge."""
    named = [value for value, words in options.items() if re.search(rf"(?<![\w-]){words}(?![\w-])", line, re.I)]
    is_plain = len(named) == 1 and len(line.split()) <= len(named[0].split()) + 2 and not _HEDGE.search(line)
    return named[0] if is_plain and re.match(r"\W*(?:the|an?|his|her|its) ", line, re.I) else ""


def _leading_options(line: str, options: dict[str, str]) -> list[str]:
    """The options with which `line` begins, with "" for "not stated". "yes, no" begins with two."""
    found: list[str] = []
    while True:
        matches = [
            (match.end(), value)
            for value, words in [*options.items(), ("", _SILENT)]
            if (
                match := re.match(
                    rf"""[\s*_`"“'\[]*(?:(?:[-•]|1[.)])\s+)?(?:or )?(?:{words}){_VALUE_ENDS}""", line, re.I
                )
            )
        ]
        if not matches:
            return found
        end, value = max(matches, key=lambda match: match[0])
        found.append(value)
        line = line[end:]


def _quotes(text: str, in_document: InDocument) -> list[str]:
    """What the reply offers as a quote, and whatever else it has copied from the document."""
    claimed: list[str] = []
    for line in QUOTE_LINE.finditer(text):
        quote = unwrapped(line[1] or line[2] or "")
        if in_document(quote):
            claimed.append(quote)
        elif in_document(opened := quote.lstrip('"“')):  # it goes on in the next line
            claimed.append(opened)
        elif marked := _marked(quote):
            claimed.extend(marked)
        elif quote and not _NOTHING.match(quote) and not LABEL.match(quote):
            claimed.append(unwrapped(LABEL.split(quote)[0]))
    rest = QUOTE_LINE.sub("", text)
    items = [item for found in lists(rest) for item in found] + rest.split("\n")
    whole_items = {unwrapped(item) for item in items if item.lstrip()[:1] in ('"', "“")}
    for quote in [*_marked(rest), *map(unwrapped, items)]:
        if len(quote.split()) >= _FEWEST_QUOTED_WORDS and (
            quote in whole_items & {*_marked(rest)} or in_document(quote)
        ):
            claimed.append(quote)
    pieces = (piece for quote in claimed for piece in ([quote] if in_document(quote) else _ELLIPSIS.split(quote)))
    return list(dict.fromkeys(piece for piece in pieces if piece))


def _marked(text: str) -> list[str]:
    return [straight or curly for straight, curly in _IN_QUOTE_MARKS.findall(text)]

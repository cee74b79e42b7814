"""A reply to several questions, as the part that belongs to each."""

import re
from collections.abc import Sequence

_START = r"^[ \t#*_>|-]*"
_END = r"[*_`\]]*[ \t]*(?:[.):|–—-]+[*_]*|$)[ \t]*"
_ANSWER_LINE = re.compile(rf"(?:{_START}|(?<=[.?\"”] ))answer[*_]* ?:", re.IGNORECASE | re.MULTILINE)
_NUMBERED = [
    re.compile(rf"{_START}(?:question|q)[ \t#]*(\d{{1,4}})(?: ?\([\w.-]+\))?{_END}", re.IGNORECASE | re.MULTILINE),
    re.compile(rf"{_START}[\[(]?(\d{{1,4}})(?:[.):|\]][*_]*)(?!\d)[ \t]*", re.MULTILINE),
]


def sections(reply: str, questions: Sequence[str], ids: Sequence[str], *, cut_off: bool = False) -> dict[int, str]:
    """By position, from 0. A question that is missing or answered twice has no entry, and is not guessed at."""
    reply = re.split(r"</(?:think|thinking|reasoning)>", reply.replace("\r\n", "\n"))[-1]
    names = {id.lower(): number for number, id in enumerate(ids) if id and not id.isdigit()}
    named = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    by_id = re.compile(rf"""{_START}(?:\d+[.)] *)?[*_`\["]*({named})"?{_END}""", re.IGNORECASE | re.MULTILINE)
    headings = next(filter(None, (list(form.finditer(reply)) for form in (_NUMBERED[0], by_id, _NUMBERED[1]))), [])
    if not headings:
        return {0: reply} if len(questions) == 1 and not cut_off else {}
    numbers = [names[found[1].lower()] if found.re is by_id else int(found[1]) - 1 for found in headings]
    # Counted from 0, every answer would go to the wrong question.
    if -1 in numbers:
        return {}
    ends = [*(found.start() for found in headings[1:]), None]
    parts = {
        number: _without(questions[number], reply[found.end() : end])
        for number, found, end in zip(numbers, headings, ends, strict=True)
        if numbers.count(number) == 1 and 0 <= number < len(questions) and not (cut_off and end is None)
    }
    return {number: text for number, text in parts.items() if text and _is_about_one(text, number, questions)}


def _is_about_one(text: str, number: int, questions: Sequence[str]) -> bool:
    """Not if a heading was left out, so that two answers run together, or if it names another question."""
    plain = " ".join(text.casefold().split())
    others = {" ".join(question.casefold().split()) for question in questions if question != questions[number]}
    return len(_ANSWER_LINE.findall(text)) < 2 and not any(len(other) > 8 and other in plain for other in others)


def _without(question: str, text: str) -> str:
    """Models often repeat the question, and its "no" or "yes" is no answer."""
    repeated = r"\s+".join(map(re.escape, question.split()))
    return re.sub(rf"^[\s*_]*{repeated}[*_]*", "", text, flags=re.IGNORECASE).strip(" \n|")

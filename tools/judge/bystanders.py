"""A sentence on someone else. The models take "His wife takes insulin" to deny that he does."""

import re

from quoth.documents.structure.relatives import KIN

_PERSON = re.compile(
    rf"{KIN.pattern}|\b(?:wife|husband|spouse|partner|fianc[eé]e?|(?:boy|girl)?friend|(?:flat|room|house)mate|neighbou?r"
    r"|colleague|co-?worker|carer|caregiver)s?\b",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    rf"(?:his|her|their|my|(?:\w+\.? ){{0,2}}\w+['’]s) (?:\w+[ -])?(?:{_PERSON.pattern})", re.IGNORECASE
)
# With one of these the sentence is also about the person whom the record is about.
_TURNS_BACK = re.compile(
    r"\b(?:he|she|him|patient|says?|said|report\w*|state[sd]|not(?:e|ice)[sd]|den(?:ies|ied)|describe[sd])\b",
    re.IGNORECASE,
)


def is_of_a_bystander(sentence: str, question: str) -> bool:
    subject = _SUBJECT.match(sentence)
    return bool(subject and not _TURNS_BACK.search(sentence, subject.end()) and not _PERSON.search(question))

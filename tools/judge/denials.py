"""A list of denials with its "no" before every item. T5 loses a negation after the first comma."""

import re

_OPENING = re.compile(
    r"\b(?:(?P<denies>den(?:y|ies|ied))(?: having| any| ever)*|(?P<listing>neg(?:ative)? for:?|free of"
    r"|(?:answered|said) no (?:to|when asked about)|nothing to suggest)|(?P<plain>no|without|nil))(?: any)? (?=\w)",
    re.IGNORECASE,
)
_END = re.compile(
    r"[;:(]|\.(?: |$)|,? \b(?:but|however|although|though|despite|except|apart|other than|which|who|since|after|so)\b"
    r"|,? (?:and )?\b(?:he|she|they|I|we|it|his|her|the|there|is|was|are|were|has|have|had|reports|admits|endorses"
    r"|positive|notes|complains)\b|$",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r",? (?:or|nor|and) |, ")
_LONGEST_ITEM = 6
_ANSWERED_NO = re.compile(
    r"(?:\d+[.)] )?(?!(?:is|are|was|were|do|does|did|has|have|had|can|will)\b)(?P<topic>[^:?]{3,120})[:?]+ "
    r"(?:no|none|nil|never|denied|absent|not (?:done|performed|present))\.?",
    re.IGNORECASE,
)


def spelt_out(sentence: str) -> str:
    """ "Denies fever or weakness" as "has no fever, no weakness", and "Pacemaker: No" as "No pacemaker"."""
    if form := _ANSWERED_NO.fullmatch(sentence):
        topic = re.sub(r"^any ", "", form["topic"], flags=re.IGNORECASE)
        return f"No {_denied(topic[0].lower() + topic[1:] if topic[1:2].islower() else topic)}."
    done, position = "", 0
    while opening := _OPENING.search(sentence, position):
        end = _END.search(sentence, opening.end())
        stop = end.start() if end else len(sentence)
        listed = sentence[opening.end() : stop]
        # "No fever, left foot drop" denies the first alone. "Or" shows that the list hangs together.
        if opening["plain"] and not re.search(r"\bn?or\b", listed):
            stop = opening.end()
            done += sentence[position:stop]
        elif listed.startswith(("that ", "to ", "the ")) or any(len(i.split()) > _LONGEST_ITEM for i in _items(listed)):
            done += sentence[position:stop]
        else:
            lead = opening[0] if opening["plain"] else "has no " if opening["denies"] else "showed no "
            done += f"{sentence[position : opening.start()]}{lead}{_denied(listed)}"
        position = stop
    return done + sentence[position:]


def _items(listed: str) -> list[str]:
    return [re.sub(r"^(?:no|any) ", "", item, flags=re.IGNORECASE) for item in _BETWEEN.split(listed) if item]


def _denied(listed: str) -> str:
    return ", no ".join(_items(listed))

"""Whether a value is the kind of thing that the question asks for. T5 will give a weight for a height."""

import re

NUMBER = (
    r"(?:\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty"
    r"|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|billion|dozen|half|once|twice|no|none)\b)"
)
_DURATION = r"(?:second|minute|min|hour|hr|day|night|week|fortnight|month|year|decade)s?\b|centur"
_LENGTH = (
    r"\d ?[kcm]?m\b|met(?:er|re)|f(?:ee|oo)?t\b|inch|\bmi(?:les?)?\b|yard|\d ?(?:in\b|['\"′″])|light.year|stor(?:ey|ie)"
)
_MASS = r"\d ?[kmuµμ]?g\b|mcg|gram|kilo|\blbs?\b|pound|ounce|\boz\b|\bton|stone"
_MONEY = (
    r"[$€£¥₹]|dollar|euro|pound|cent|pence|yen|rupee|franc|free|(?-i:\b[A-Z]{3}\b)"
    r"|\d ?%|[\d.,]+(?: ?[kmb]| [mb]illion)?$"
)
_DATE = (
    rf"{NUMBER}|{_DURATION}|day\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|autumn|fall"
    r"|winter|morning|evening|noon|midnight|tomorrow)"
)
# The first question pattern that matches decides.
_KINDS = [
    (re.compile(question, re.IGNORECASE), re.compile(value, re.IGNORECASE))
    for question, value in [
        (
            r"how much\b.*\b(?:cost|pay|paid|charge|spen[dt]|owe)|what\b.{,20}\b(?:price|cost|salary|fee)\b",
            _MONEY,
        ),
        (r"how heavy|how much\b.*\bweigh|what\b.{,20}\bweight\b", rf"{_MASS}|^[\d.,]+$"),
        (r"how (?:tall|wide|deep|far|thick)|what\b.{,20}\b(?:height|width|depth|radius|diameter)\b", _LENGTH),
        (r"how long", rf"{_DURATION}|{_LENGTH}|until|since|\d"),
        (
            r"what\b.{,25}\b(?:dose|dosage)\b",
            rf"{_MASS}|{NUMBER}.*(?:\b(?:m?l|i?u|mu)\b|ml\b|unit|tab|puff|drop|caps|%)",
        ),
        (r"what\b.{,20}\b(?:code|ID)\?", r"\d|(?-i:^[A-Z]{2,}$)"),
        (r"what time", r"\d ?[:.h] ?\d\d|\d ?[ap]\.?m|noon|midnight|clock|\b\d{4} ?h|dawn|dusk"),
        (r"(?:what|which) (?:year|date|day|month)", _DATE),
        (
            r"how (?:many|much|old|big|large|fast|high|hot|cold)|what\b.{,20}\b(?:number|percent\w*|rate)\b",
            NUMBER,
        ),
    ]
]


def kind_fits(question: str, value: str) -> bool | None:
    """None if the question asks for no particular kind."""
    return next((bool(kind.search(value)) for asks, kind in _KINDS if asks.search(question)), None)

"""Tell small talk from a question about the documents. English only."""

import re

from quoth.answers import Intent

_FILLER = (
    r"oh|ah|well|so|ok(?:ay)?|k|alright|all right|right|great|good|nice|cool|perfect|awesome|excellent|brilliant|fine"
    r"|got it|i see|understood|makes sense|please|pls|again|there|all|everyone|team|bot|mate"
    r"|man|then|now|for now|and|lol"
)
_GREETING = (
    r"hi+|hello+|hey+|hiya|howdy|yo|greetings|(?:good )?(?:morning|afternoon|evening)|good day"
    r"|how (?:are|r) (?:you|u)(?: doing)?(?: today)?|how(?:s| is) it going|what(?:s| is) up"
    r"|(?:is )?any ?(?:one|body) (?:there|here)|(?:are )?(?:you|u) there"
    r"|(?:can|could) (?:you|u) help(?: me)?(?: out)?(?: with something)?|(?:i need (?:some )?)?help"
    r"|i(?: have|ve got| got) (?:a|an?other|some|a few|a couple(?: of)?)(?: quick)? questions?(?: for you)?"
    r"|what can (?:you|u) (?:do|help(?: me)? with)|(?:who|what) are (?:you|u)|what(?:s| is) your name"
    r"|are (?:you|u) an? (?:real )?(?:bot|robot|human|person|ai|machine)"
)
_THANKS = (
    r"(?:many |thats? (?:great |helpful )?)?(?:thanks?(?: you| u)?|thankyou|thanx|thnx|thx|ty|tysm|cheers|ta)"
    r"(?: (?:very|so) much| a (?:lot|bunch|million|ton))?(?: for (?:that|this|everything|(?:all )?(?:the|your) \w+))?"
    r"(?: anyway)?|(?:much |i )?appreciated?(?: it)?|(?:that|this|it) (?:really )?help(?:s|ed)(?: a lot)?"
    r"|(?:that(?:s| is| was) |you(?:ve| have) been )?(?:very |really |super )?(?:helpful|useful|a (?:great|big) help)"
)
_FAREWELL = (
    r"(?:good ?)?bye|see (?:you|ya)(?: later)?|good ?night|have a (?:good|nice|great) \w+|take care|never ?mind"
    r"|(?:no )?that(?:s| is| will be|ll be) (?:all|it|everything)(?: i need(?:ed)?)?(?: for today)?|im (?:done|good)"
)
_PERSON = (
    r"(?:an? |the |some |your |one of your )?(?:(?:real|actual|live|human) )*"
    r"(?:humans?(?: being)?|person|people|agents?|operator|rep(?:resentative)?|some ?(?:one|body)(?: real| else)?"
    r"|(?:customer )?(?:support|service)(?: team| agent)?|staff|manager|supervisor)"
)
_HANDOFF = re.compile(
    rf"\b(?:(?:i|we|id|me|just|rather)(?: \w+){{0,4}} |^)(?:talk|speak|chat) (?:to|with) {_PERSON}"
    r"(?! (?:who|that|of)\b)"
    rf"|\b(?:(?:connect|transfer|put|pass|hand|escalate) (?:me|us|this)(?: \w+)? (?:to|with)|(?:get|give) me) {_PERSON}"
    rf"|\bi (?:just |really )?(?:want|need) {_PERSON}(?: please| now)*$|^{_PERSON}(?: please| pls| now)+$"
    r"|^(?:an? )?(?:human|(?:real|live) (?:person|human|agent)|agent|operator)$"
    rf"|\bis there {_PERSON} (?:i|we) (?:can|could) (?:talk|speak|chat)\b"
)
# "Can I talk to someone about the merger?" may be what an agreement forbids.
_GOES_ON = re.compile(r"\b(?:under|without|according|agreement|nda|contract|licen[cs]e|policy|confidential)\b")
_TALK: dict[Intent, str] = {"farewell": _FAREWELL, "thanks": _THANKS, "greeting": _GREETING}
_ONLY_TALK = re.compile(rf"(?:(?:{'|'.join([*_TALK.values(), _FILLER])}) )+")
_LEAD = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|ok(?:ay)?|thanks|thank you|thx|great|cool|so|also|and|wait"
    r"|nvm|never mind|alright|no(?=,)|yes(?=,)|btw|anyway|sorry"
    r"|actually|hm+|um+|oh|(?:one more|another|quick|last) (?:question|thing))"
    r"(?: there)?\b(?![-'’])[\s,.!:;-]*)+(?=\S)",
    re.IGNORECASE,
)
_LONGEST = 120


def intent_of(message: str) -> Intent:
    """Whether a question is off the documents' topic cannot be told from its words alone."""
    if len(message) > _LONGEST:
        return "question"
    plain = " ".join(re.findall(r"\w+", re.sub("['’]", "", message.lower())))
    if _HANDOFF.search(plain) and not _GOES_ON.search(plain):
        return "handoff"
    if len(plain.split()) > 14 or not _ONLY_TALK.fullmatch(f"{plain} "):
        return "question"
    return next((name for name, said in _TALK.items() if re.search(rf"\b(?:{said})\b", plain)), "thanks")


def without_lead(message: str) -> str:
    """ "Hi, quick question: does it expire?" from "does" on."""
    lead = _LEAD.match(message := message.strip())
    return message[lead.end() :] if lead else message

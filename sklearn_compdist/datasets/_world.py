"""The small world that the synthetic corpus and the synthetic ratings both describe.

A noun or verb that stands in several groups is ambiguous, with one sense per group. The first
word of a group is unambiguous and names the sense.
"""

from typing import NamedTuple

Words = tuple[str, ...]


class Kind(NamedTuple):
    """Nouns of like meaning, with the adjectives and the compound modifiers that suit them."""

    nouns: Words
    adjectives: Words
    modifiers: Words


class Event(NamedTuple):
    """Verbs of like meaning, with the kinds of their arguments."""

    subject: Kind
    verbs: Words
    object: Kind | None
    indirect_object: Kind | None


class Topic(NamedTuple):
    """Events that happen among the same things and in the same places."""

    setting: Words
    events: tuple[Event, ...]

    @property
    def kinds(self) -> list[Kind]:
        kinds = (k for e in self.events for k in (e.subject, e.object, e.indirect_object) if k)
        return list(dict.fromkeys(kinds))


def _kind(nouns: str, adjectives: str, modifiers: str = "") -> Kind:
    return Kind(tuple(nouns.split()), tuple(adjectives.split()), tuple(modifiers.split()))


def _event(subject: Kind, verbs: str, object: Kind | None = None, to: Kind | None = None) -> Event:
    return Event(subject, tuple(verbs.split()), object, to)


def _topic(setting: str, *events: Event) -> Topic:
    return Topic(tuple(setting.split()), events)


# Kinds that take part in several events, some of them across topics.
_CHILD = _kind("child boy girl", "young little", "school village")
_CROWD = _kind("crowd audience visitor", "large huge", "weekend holiday")
_CUSTOMER = _kind("customer client shopper", "loyal regular")
_HORSE = _kind("horse pony mare", "strong sturdy", "farm village")
_ARTIST = _kind("artist painter illustrator", "famous talented")
_PICTURE = _kind("picture portrait landscape", "beautiful colourful", "oil pencil")
_TEAM = _kind("team club squad", "strong successful", "league school")
_LENDER = _kind("lender bank creditor", "foreign international", "mortgage investment")
_MONEY = _kind("money cash salary", "extra spare", "pension holiday")
_MARKET = _kind("market economy industry", "global international", "property export")
_SUSPECT = _kind("suspect thief burglar", "dangerous violent")
_WORKER = _kind("carpenter worker mechanic", "skilled careful")
_COOK = _kind("cook chef baker", "busy skilled", "hotel pastry")
_STREAM = _kind("stream river water", "cold icy", "mountain spring")

TOPICS = (
    _topic(
        "field meadow barn fence stable hedge",
        _event(
            _kind("dog hound terrier", "old aged", "farm guard"),
            "chase pursue hunt",
            _kind("cat rabbit fox", "wild frightened"),
        ),
        _event(_HORSE, "gallop trot run"),
        _event(
            _kind("farmer shepherd groom", "old tired"),
            "feed offer",
            _kind("hay grain corn", "dry fresh", "winter summer"),
            to=_HORSE,
        ),
    ),
    _topic(
        "stadium pitch season tournament referee field",
        _event(
            _CHILD, "practise contest play", _kind("football tennis cricket", "competitive amateur")
        ),
        _event(_TEAM, "defeat overcome beat", _kind("rival opponent champion", "tough fierce")),
        _event(
            _kind("trainer instructor coach", "strict tough", "fitness youth"), "train drill", _TEAM
        ),
    ),
    _topic(
        "studio gallery canvas brush easel museum",
        _event(_ARTIST, "sketch paint draw", _PICTURE),
        _event(
            _kind("collector dealer curator", "rich wealthy", "art antique"),
            "buy purchase",
            _PICTURE,
        ),
        _event(_ARTIST, "teach show", _kind("technique method skill", "basic simple"), to=_CHILD),
    ),
    _topic(
        "theatre stage curtain ticket costume hall",
        _event(
            _kind("show festival comedy", "popular successful", "summer street"),
            "attract lure draw",
            _CROWD,
        ),
        _event(
            _kind("actor actress comedian", "famous young", "film television"),
            "portray impersonate play",
            _kind("king hero villain", "tragic noble"),
        ),
        _event(_CROWD, "cheer applaud clap"),
    ),
    _topic(
        "concert piano guitar album microphone hall",
        _event(
            _kind("musician band pianist", "talented gifted", "jazz folk"),
            "perform rehearse play",
            _kind("song tune melody", "sad gentle", "love dance"),
        ),
        _event(_kind("drum speaker organ", "loud noisy", "bass steel"), "thunder resound boom"),
        _event(_kind("singer choir soprano", "gifted famous", "opera church"), "sing chant"),
    ),
    _topic(
        "office account budget profit contract branch",
        _event(_CUSTOMER, "withdraw collect draw", _MONEY),
        _event(_LENDER, "lend give", _MONEY, to=_CUSTOMER),
        _event(_LENDER, "bill invoice charge", _CUSTOMER),
        _event(_MARKET, "prosper flourish boom"),
        _event(_MARKET, "collapse slump crash"),
    ),
    _topic(
        "trial prison evidence verdict witness office",
        _event(
            _kind("prosecutor officer detective", "senior chief", "police state"),
            "accuse indict charge",
            _SUSPECT,
        ),
        _event(
            _kind("lawyer solicitor attorney", "senior experienced", "defence family"),
            "submit lodge file",
            _kind("complaint lawsuit petition", "formal legal", "divorce libel"),
        ),
        _event(
            _kind("court tribunal jury", "supreme federal", "appeal district"),
            "convict sentence",
            _SUSPECT,
        ),
    ),
    _topic(
        "workshop bench hammer tool drawer shed",
        _event(
            _WORKER, "smooth polish file", _kind("edge blade surface", "rough sharp", "metal steel")
        ),
        _event(
            _kind("engine motor machine", "powerful noisy", "diesel steam"), "operate function run"
        ),
        _event(
            _kind("factory mill plant", "modern large", "steel textile"), "employ hire", _WORKER
        ),
    ),
    _topic(
        "kitchen bowl oven spoon recipe drawer",
        _event(_COOK, "whisk whip beat", _kind("egg cream batter", "fresh thick")),
        _event(
            _COOK,
            "serve bring",
            _kind("meal dinner soup", "hot tasty", "fish vegetable"),
            to=_CHILD,
        ),
    ),
    _topic(
        "valley forest rock waterfall bridge meadow",
        _event(_STREAM, "flow trickle run"),
        _event(_STREAM, "flood erode", _kind("shore riverside bank", "muddy steep", "sand gravel")),
        _event(_kind("shrub fern plant", "green leafy", "marsh woodland"), "sprout bloom"),
    ),
    _topic(
        "road motorway junction traffic tunnel bridge",
        _event(_kind("car lorry van", "fast old", "delivery diesel"), "collide skid crash"),
        _event(
            _kind("bus minibus coach", "crowded slow", "airport school"),
            "carry transport",
            _kind("passenger tourist commuter", "tired foreign"),
        ),
    ),
)

# Words that say nothing about the topic.
PEOPLE = ("man", "woman", "friend", "neighbour")
TIMES = ("morning", "evening", "weekend", "night", "holiday", "summer")
ADJECTIVES = ("good", "new", "small", "big", "local", "other")
ADVERBS = ("often", "never", "sometimes", "usually", "rarely")


def planted_senses() -> dict[str, tuple[str, ...]]:
    """Map each ambiguous word, as "lemma/TAG", to the names of its senses."""
    groups = [("VERB", event.verbs) for topic in TOPICS for event in topic.events]
    groups += [("NOUN", kind.nouns) for topic in TOPICS for kind in topic.kinds]
    senses: dict[str, list[str]] = {}
    for tag, words in dict.fromkeys(groups):
        for word in words:
            senses.setdefault(f"{word}/{tag}", []).append(words[0])
    return {word: tuple(names) for word, names in sorted(senses.items()) if len(names) > 1}

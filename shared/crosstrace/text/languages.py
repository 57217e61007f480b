"""Which languages can be matched across, by their ISO 639 codes."""

from functools import cache

UNDETERMINED = "und"

#: The languages of LaBSE's model card, and Serbo-Croatian, which fastText uses for three of them.
MATCHABLE = frozenset(
    """af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fr fy ga gd gl
    gu ha haw he hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk
    ml mn mr ms mt my ne nl no ny or pa pl pt ro ru rw sh si sk sl sm sn so sq sr st su sv sw ta te
    tg th tk tl tr tt ug uk ur uz vi wo xh yi yo zh zu""".split()  # noqa: SIM905
)

#: fastText's labels for varieties whose written form reads as the standard language, and which
#: it sometimes gives to standard text.
STANDARD_FORM = {"arz": "ar", "wuu": "zh", "yue": "zh", "nn": "no", "mzn": "fa", "sco": "en"}

#: The word list (as `wordfreq` names it) of each language that has one.
WORD_LISTS = {
    language: language
    for language in """ar bg bn ca cs da de el en es fa fi fr he hi hu id is it ja ko lt lv mk ms
    nl pl pt ro ru sh sk sl sv ta tr uk ur vi zh""".split()  # noqa: SIM905
} | {"no": "nb", "tl": "fil", "bs": "sh", "hr": "sh"}

#: The languages whose quality has been measured; `crosstrace prepare` readies these by default.
MEASURED = (
    *("ar", "cs", "da", "de", "en", "es", "fa", "fi", "fr", "hi", "id"),
    *("it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "uk", "vi", "zh"),
)

#: About how many letters of an alphabet say as much as one character of these languages.
LETTERS_PER_CHARACTER = {"zh": 3, "ja": 2, "ko": 2}


@cache
def language_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, code))


def same_language(one: str, other: str) -> bool:
    return WORD_LISTS.get(one, one) == WORD_LISTS.get(other, other)

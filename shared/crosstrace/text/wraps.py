"""What the end of a line does to the words around it."""

import regex

#: A hyphen that only the end of the line has put into a word, with that line end. The one in
#: "pre- and postwar" stays.
BROKEN_WORD = regex.compile(
    r"(?:(?<=\p{L}\p{M}*)\xad|(?<=\p{L}\p{M}*)[-‐](?=\s+\p{Ll}))"
    r"[ \t]*(?:\r\n?|\n)[ \t]*(?!(?:and|or|und|oder|bzw|sowie|och|og|eller|ja|и|или)\b)(?=\p{L})"
)

_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}ー，、；：（）]"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
#: A line end, or among ideographs also a space, that lies inside a word as likely as not.
UNSPACED_WRAP = regex.compile(
    rf"(?<={_IDEOGRAPH})(?:[ \t]*(?:\r\n?|\n)[ \t]*| )(?={_IDEOGRAPH}|[。！？])|(?<=[。！？]) "
    rf"|(?<={_UNSPACED})(?:\r\n?|\n)(?={_UNSPACED})"
)

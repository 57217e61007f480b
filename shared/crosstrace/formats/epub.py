"""EPUB: its chapters, in the order of its spine."""

from functools import partial

from crosstrace.errors import Damaged, PasswordProtected
from crosstrace.formats.html import write_html
from crosstrace.formats.package import Package, resolve
from crosstrace.formats.plain import decode
from crosstrace.formats.writer import Writer

_LOCKS = "META-INF/encryption.xml"


def read(data: bytes, writer: Writer) -> None:
    package = Package(data)
    chapters = _chapters(package)
    locks = package.xml(_LOCKS).iter("{*}CipherReference") if _LOCKS in package else ()
    if {resolve("", lock.get("URI", "")) for lock in locks} & set(chapters):
        raise PasswordProtected("the book is locked by DRM; use a copy without it")

    def linked(chapter: str, link: str) -> bytes:
        return package.read(part) if (part := resolve(chapter, link)) in package else b""

    for chapter in chapters:
        write_html(decode(package.read(chapter)), writer, partial(linked, chapter))


def _chapters(package: Package) -> list[str]:
    for root in package.xml("META-INF/container.xml").iter("{*}rootfile"):
        book = package.xml(path := root.get("full-path", ""))
        items = {item.get("id"): item for item in book.iter("{*}item")}
        spine = (items.get(each.get("idref")) for each in book.iter("{*}itemref"))
        # The table of contents only repeats the headings.
        links = (
            item.get("href", "")
            for item in spine
            if item is not None and "nav" not in item.get("properties", "").split()
        )
        return list(dict.fromkeys(resolve(path, link) for link in links))
    raise Damaged("the book has no list of its chapters; save it again")

"""Word 97 to 2003, which LibreOffice converts. A DOCX with a password has the same container."""

import io
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import olefile

from crosstrace.errors import Damaged, PasswordProtected, TooLarge, Unsupported
from crosstrace.formats import docx
from crosstrace.formats.writer import Writer

# [MS-DOC] 2.5.2: the bit fEncrypted, in the twelfth byte of the stream.
_FLAGS, _ENCRYPTED = 11, 1
# A fresh profile, in which LibreOffice runs no macro and updates no link. It fetches a linked
# picture whatever it is told, so it is also given a proxy that refuses every connection.
_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Writer/Content/Update">
<prop oor:name="Link"><value>2</value></prop></item>
<item oor:path="/org.openoffice.Inet/Settings">
<prop oor:name="ooInetProxyType"><value>2</value></prop>{proxies}</item>
</oor:items>"""
_PROXY = """<prop oor:name="ooInet{scheme}ProxyName"><value>127.0.0.1</value></prop>
<prop oor:name="ooInet{scheme}ProxyPort"><value>{port}</value></prop>"""


def read(data: bytes, writer: Writer) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        is_word = container.exists("WordDocument")
        if container.exists("EncryptedPackage") or (
            is_word and container.openstream("WordDocument").read(_FLAGS + 1)[_FLAGS] & _ENCRYPTED
        ):
            raise PasswordProtected("the document needs a password; save a copy without one")
    if not is_word:
        raise Unsupported("this is an old Office file, but not Word's; hand in PDF, DOCX or text")
    docx.read(_converted(data, writer.allowance.parser_seconds), writer)


def libreoffice() -> str | None:
    return shutil.which("soffice") or shutil.which("libreoffice")


def _converted(data: bytes, seconds: int) -> bytes:
    if not (program := libreoffice()):
        raise Unsupported(
            "an old Word file needs LibreOffice; install it, or save the file as DOCX"
        )
    with tempfile.TemporaryDirectory(prefix="crosstrace-") as name, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        proxies = "".join(_PROXY.format(scheme=s, port=port) for s in ("HTTP", "HTTPS", "FTP"))
        folder = Path(name)
        (folder / "user").mkdir()
        (folder / "user" / "registrymodifications.xcu").write_text(_PROFILE.format(proxies=proxies))
        (folder / "file.doc").write_bytes(data)
        options = "--headless", "--infilter=MS Word 97", "--convert-to", "docx"
        command = program, f"-env:UserInstallation={folder.as_uri()}", *options, "file.doc"
        try:
            subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds, check=False)
        except subprocess.TimeoutExpired as error:
            raise TooLarge(f"LibreOffice did not convert the file in {seconds} seconds") from error
        if not (folder / "file.docx").exists():
            raise Damaged("LibreOffice cannot open this Word file; save it again as DOCX")
        return (folder / "file.docx").read_bytes()

"""Installs the servers from conda-forge, and says whom to run them as."""

import os
import pwd
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from crosstrace.errors import Unavailable

_PACKAGES = ("redis-server=8", "postgresql=18", "opensearch=3", "prometheus")
# For the tests, which validate the deployment files.
_TOOLS = ("docker-compose", "kubernetes-client")
_NO_MICROMAMBA = (
    "the servers are installed with micromamba, which is not on the PATH; get it with "
    "`brew install micromamba`, or as https://mamba.readthedocs.io describes under Installation"
)


def server_account() -> pwd.struct_passwd | None:
    """PostgreSQL and OpenSearch refuse to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def installed_servers(cache: Path) -> Path:
    """The prefix whose `bin` has them. Root's cache is closed to the account that runs them."""
    prefix = (Path("/var/cache/crosstrace") if server_account() else cache) / "servers"
    install(prefix, *_PACKAGES, *_TOOLS)
    # OpenSearch will not start without this folder, which its package lacks.
    (prefix / "libexec" / "opensearch" / "plugins").mkdir(mode=0o755, exist_ok=True)
    return prefix


def install(prefix: Path, *packages: str) -> None:
    """Once, however many processes ask."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    done = prefix / "installed"
    with FileLock(prefix.with_suffix(".lock")):
        if not done.exists():
            if not shutil.which("micromamba"):
                raise Unavailable(_NO_MICROMAMBA)
            print(f"Installing {', '.join(packages)} into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            channel = ["--override-channels", "--channel", "conda-forge"]
            command = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
            if subprocess.run([*command, *channel, *packages], umask=0o022).returncode:
                raise Unavailable(f"micromamba could not install {', '.join(packages)}")
            done.touch()

"""Installs the programs and fonts that only a system's own packages have."""

import os
import shutil
import subprocess


def install(*packages):
    """On any other system they are taken to be there."""
    if not shutil.which("dpkg-query"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *packages]
    if subprocess.run(query, capture_output=True, text=True).stdout.split() == ["installed"] * len(
        packages
    ):
        return
    assert os.geteuid() == 0, f"these tests need: apt-get install {' '.join(packages)}"
    subprocess.run(["apt-get", "-qq", "update"], check=True)
    command = ["apt-get", "-qqy", "--no-install-recommends", "install", *packages]
    subprocess.run(command, check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})

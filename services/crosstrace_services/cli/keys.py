"""The commands that make, list and revoke API keys. They work on the database, not a gateway."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from crosstrace.errors import needing
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.jobs.keys import Key, Keys, Role
from crosstrace.models.loader import Models
from crosstrace_services.cli.options import LibraryOption, TableFormat, read_settings, uses_cluster
from crosstrace_services.cli.terminal import print_table
from crosstrace_services.wiring import cluster_database

app = typer.Typer(no_args_is_help=True, help="Make, list and revoke API keys.")


@app.command()
def create(
    holder: Annotated[str, typer.Argument(help="The person or program that will hold it.")],
    role: Role = Role.submit,
    tenant: Annotated[str, typer.Option(help="A new name makes a new, empty tenant.")] = TENANT,
    days: Annotated[float | None, typer.Option(min=0, max=36_500, help="Until it expires.")] = None,
    assignment: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Limit it to this one. May be repeated.")
    ] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Never show it authors' names.")] = False,
    format: TableFormat = TableFormat.text,
    library: LibraryOption = None,
) -> None:
    """Make a key. It is shown this once."""
    if not all(
        name.strip() and name.isprintable() for name in (holder, tenant, *(assignment or ()))
    ):
        raise typer.BadParameter(
            "the holder, the tenant and any assignment each need a printable name"
        )
    expires_at = None if days is None else time.time() + days * 86_400
    key, token = _keys(library, create=True).create(
        tenant,
        holder,
        role,
        expires_at,
        [" ".join(each.split()) for each in assignment or ()],
        blind,
    )
    shown = {"key": token, "webhook_secret": key.webhook_secret, **_described(key)}
    if format == TableFormat.json:
        print(json.dumps(shown))
    else:
        print_table(list(shown.items()))


@app.command("list")
def list_keys(format: TableFormat = TableFormat.text, library: LibraryOption = None) -> None:
    """List the keys of all tenants."""
    rows = [_described(key) for key in _keys(library).all()]
    if format == TableFormat.json:
        print(json.dumps(rows))
    elif rows:
        print_table([[name.upper() for name in rows[0]], *(list(row.values()) for row in rows)])


@app.command()
def revoke(id: str, library: LibraryOption = None) -> None:
    """Revoke a key by its id. It stops working at once."""
    _keys(library).revoke(id)
    print(f"Revoked {id}.")


def _keys(library: Path | None, create: bool = False) -> Keys:
    settings = read_settings()
    if not uses_cluster(library, settings):
        folder = LibraryFolder(library or settings.library, create, Models(settings).fingerprint)
        return Keys(folder.store.database)
    with needing("cluster"):
        database = cluster_database(settings)
    database.require_current()
    return Keys(database)


def _described(key: Key) -> dict[str, str]:
    expires = key.expires_at and datetime.fromtimestamp(key.expires_at, UTC)
    return {
        "id": key.id,
        "tenant": key.tenant,
        "holder": key.holder,
        "role": str(key.role),
        "limits": ", ".join([*key.assignments, *["blind"] * key.is_blind]) or "none",
        "expires": expires.isoformat(timespec="seconds") if expires else "never",
        "state": "valid" if key.is_valid else "revoked" if key.revoked_at else "expired",
    }

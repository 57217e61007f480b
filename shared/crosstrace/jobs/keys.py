"""API keys. Only a hash is stored, so a copy of the database opens no gateway."""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import bindparam, insert, select, update

from crosstrace.errors import InvalidInput, NotFound, Unauthorized
from crosstrace.store.database import Database
from crosstrace.store.schema import keys


class Role(StrEnum):
    """Each may do all that the one before it may."""

    #: Sends checks and comparisons, and sees its own.
    submit = "submit"
    #: Also sees the tenant's other jobs and its sources, and excludes matches and holds cases.
    review = "review"
    #: Also adds and removes sources, erases authors, and cancels and retries anyone's job.
    admin = "admin"


@dataclass(frozen=True)
class Key:
    id: str
    tenant: str
    holder: str
    role: Role
    created_at: float
    expires_at: float | None
    revoked_at: float | None
    webhook_secret: str = field(repr=False)
    #: If there are any, the only ones that it may send to or review.
    assignments: tuple[str, ...] = ()
    #: Whether it is never shown the names of authors or of their files.
    is_blind: bool = False

    def reaches(self, assignment: str | None) -> bool:
        return not self.assignments or assignment in self.assignments

    def reviews(self, assignment: str | None) -> bool:
        return self.may(Role.review) and self.reaches(assignment)

    def may(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and (
            self.expires_at is None or time.time() < self.expires_at
        )


def own_key(tenant: str, holder: str) -> Key:
    """For whoever can open the database anyway: the embedded commands, and the gateway's chores."""
    return Key("local", tenant, holder, Role.admin, 0, None, None, "")


_KEYS = select(*(keys.c[each.name] for each in fields(Key)))
_BY_HASH = _KEYS.where(keys.c.sha256 == bindparam("sha256"))


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        tenant: str,
        holder: str,
        role: Role,
        expires_at: float | None = None,
        assignments: Sequence[str] = (),
        is_blind: bool = False,
    ) -> tuple[Key, str]:
        """The key, and the token that only this call ever sees."""
        if role == Role.admin and (assignments or is_blind):
            raise InvalidInput("an admin key can be neither blind nor limited to assignments")
        token = f"ctk_{secrets.token_urlsafe(32)}"
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        key = Key(
            secrets.token_hex(8),
            tenant,
            holder,
            role,
            time.time(),
            expires_at,
            None,
            secret,
            tuple(assignments),
            is_blind,
        )
        with self._database.writing() as connection:
            connection.execute(
                insert(keys),
                asdict(key)
                | {
                    "sha256": _hashed(token),
                    "role": role.value,
                    "assignments": json.dumps(key.assignments),
                },
            )
        return key, token

    def authenticate(self, token: str) -> Key:
        with self._database.reading() as connection:
            row = connection.execute(_BY_HASH, {"sha256": _hashed(token)}).first()
        if row is None or not (key := _key(row)).is_valid:
            raise Unauthorized("the API key is unknown, expired or revoked")
        return key

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [_key(row) for row in connection.execute(_KEYS.order_by(keys.c.created_at))]

    def revoke(self, id_: str) -> None:
        with self._database.writing() as connection:
            change = update(keys).where(keys.c.id == id_).values(revoked_at=time.time())
            if not connection.execute(change).rowcount:
                raise NotFound(f"there is no key with the id {id_}")


def _key(row: Sequence[Any]) -> Key:
    stored = Key(*row)
    return replace(stored, assignments=tuple(json.loads(str(stored.assignments))))


def _hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()

"""API keys. Only a hash is stored, so a copy of the database opens no gateway."""

import base64
import hashlib
import secrets
import time
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum

from sqlalchemy import bindparam, insert, select, update

from crosstrace.errors import NotFound, Unauthorized
from crosstrace.store.database import Database
from crosstrace.store.schema import keys


class Role(StrEnum):
    """Each may do all that the one before it may."""

    #: Sends checks and comparisons, and sees its own.
    submit = "submit"
    #: Also sees the tenant's other jobs, and its sources.
    review = "review"
    #: Also adds and removes sources, and cancels and retries anyone's job.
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

    def may(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and (
            self.expires_at is None or time.time() < self.expires_at
        )


_KEYS = select(*(keys.c[each.name] for each in fields(Key)))
_BY_HASH = _KEYS.where(keys.c.sha256 == bindparam("sha256"))


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self, tenant: str, holder: str, role: Role, expires_at: float | None = None
    ) -> tuple[Key, str]:
        """The key, and the token that only this call ever sees."""
        token = f"ctk_{secrets.token_urlsafe(32)}"
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        key = Key(secrets.token_hex(8), tenant, holder, role, time.time(), expires_at, None, secret)
        with self._database.writing() as connection:
            connection.execute(
                insert(keys), asdict(key) | {"sha256": _hashed(token), "role": role.value}
            )
        return key, token

    def authenticate(self, token: str) -> Key:
        with self._database.reading() as connection:
            row = connection.execute(_BY_HASH, {"sha256": _hashed(token)}).first()
        if row is None or not (key := Key(*row)).is_valid:
            raise Unauthorized("the API key is unknown, expired or revoked")
        return key

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [Key(*row) for row in connection.execute(_KEYS.order_by(keys.c.created_at))]

    def revoke(self, id_: str) -> None:
        with self._database.writing() as connection:
            change = update(keys).where(keys.c.id == id_).values(revoked_at=time.time())
            if not connection.execute(change).rowcount:
                raise NotFound(f"there is no key with the id {id_}")


def _hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()

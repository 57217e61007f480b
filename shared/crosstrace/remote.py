"""A gateway's stored reports and its privacy controls, with the methods that a library's have."""

from collections.abc import Iterator
from typing import Any, Protocol
from urllib.parse import quote

from crosstrace.reports.decisions import Decision
from crosstrace.reports.json_format import report_from_dict
from crosstrace.reports.report import Report
from crosstrace.review.audit import Entry
from crosstrace.review.choices import MethodState
from crosstrace.review.overview import Assignment, Check

Json = dict[str, Any]


class Connection(Protocol):
    def request(self, method: str, path: str, **options: Any) -> Json: ...

    def every(self, path: str, **parameters: Any) -> Iterator[Json]: ...


class RemoteCases:
    def __init__(self, gateway: Connection) -> None:
        self._gateway = gateway

    def report(
        self, id_: str, version: int | None = None, blind: bool = False, export: str | None = None
    ) -> Report:
        asked = _given(version=version, blind=blind, export=export)
        return report_from_dict(self._gateway.request("GET", _check(id_, "report"), params=asked))

    def decide(self, id_: str, decision: Decision) -> Report:
        body = decision.model_dump(exclude_none=True)
        return report_from_dict(self._gateway.request("POST", _check(id_, "decisions"), json=body))

    def hold(self, id_: str, is_held: bool = True) -> None:
        self._gateway.request("PUT" if is_held else "DELETE", _check(id_, "hold"))

    def checks(self, blind: bool = False) -> list[Check]:
        return [Check(**each) for each in self._gateway.every("/v1/checks", blind=blind)]

    def assignments(self) -> dict[str, int]:
        return {each["name"]: each["checks"] for each in self._gateway.every("/v1/assignments")}

    def assignment(self, name: str, blind: bool = False, export: str | None = None) -> Assignment:
        path, asked = f"/v1/assignments/{quote(name, safe='')}", _given(blind=blind, export=export)
        return Assignment(**self._gateway.request("GET", path, params=asked))


class RemotePrivacy:
    def __init__(self, gateway: Connection) -> None:
        self._gateway = gateway

    def erase(self, author: str) -> list[str]:
        return list(
            self._gateway.request("POST", "/v1/erasures", json={"author": author})["erased"]
        )

    def retention(self) -> float | None:
        days: float | None = self._gateway.request("GET", "/v1/retention")["days"]
        return days

    def set_retention(self, days: float | None) -> None:
        self._gateway.request("PUT", "/v1/retention", json={"days": days})

    def audit_log(self, subject: str | None = None) -> list[Entry]:
        return [
            Entry(**each) for each in self._gateway.every("/v1/audit", **_given(subject=subject))
        ]


class RemoteMethods:
    def __init__(self, gateway: Connection) -> None:
        self._gateway = gateway

    def all(self) -> list[MethodState]:
        return [MethodState(**each) for each in self._gateway.every("/v1/methods")]

    def enable(self, name: str) -> MethodState:
        return MethodState(**self._gateway.request("PUT", f"/v1/methods/{quote(name, safe='')}"))

    def disable(self, name: str) -> None:
        self._gateway.request("DELETE", f"/v1/methods/{quote(name, safe='')}")


def _check(id_: str, what: str) -> str:
    return f"/v1/checks/{quote(id_, safe='')}/{what}"


def _given(**parameters: object) -> Json:
    return {name: value for name, value in parameters.items() if value is not None}

"""The Python API for a gateway. It has the methods of `Library`, and waits out outages."""

import random
import re
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Self

import httpx

from crosstrace.documents import NO_LABEL, Failure, File, Label, Source, clean_name
from crosstrace.errors import InvalidInput, NotFound, Unauthorized, Unavailable, error_for
from crosstrace.files import StrPath, attempt, attempt_path, raise_failures, read_file, read_files
from crosstrace.importing import Added
from crosstrace.layout import Unchecked
from crosstrace.library import choose_sources
from crosstrace.methods import require_method
from crosstrace.progress import Progress, silent, tracked
from crosstrace.remote import Json, RemoteCases, RemoteMethods, RemotePrivacy
from crosstrace.reports.json_format import report_from_dict
from crosstrace.reports.report import Report
from crosstrace.review.translating import with_translations_of
from crosstrace.settings import Settings
from crosstrace.text.span import Span
from crosstrace.threads import map_in_order

_JOBS_AT_ONCE, _REPORTS_AT_ONCE = 32, 4
_WAIT_SECONDS = 25
_TRY_AGAIN = {429, 502, 503, 504}


class Client:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        method: str = "default",
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> None:
        settings = settings or Settings()
        url = url or settings.url or ""
        api_key = (
            api_key or (settings.api_key.get_secret_value() if settings.api_key else "")
        ).strip()
        if not url.startswith(("http://", "https://")):
            raise InvalidInput("CROSSTRACE_URL must begin with http:// or https://")
        if not api_key or not (api_key.isascii() and api_key.isprintable()):
            raise Unauthorized("set CROSSTRACE_API_KEY to a key of the gateway")
        self.cases, self.privacy = RemoteCases(self), RemotePrivacy(self)
        require_method(method)
        self.methods, self._method = RemoteMethods(self), method
        self._patience, self._progress = settings.patience_seconds, progress
        try:
            self._http = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {api_key}"},
                timeout=httpx.Timeout(_WAIT_SECONDS + 60, connect=10),
            )
        except httpx.InvalidURL as error:
            raise InvalidInput(f"CROSSTRACE_URL is not a URL: {error}") from error

    def submit(self, route: str, **fields: str | tuple[str, bytes] | None) -> str:
        """Post a form to `sources`, `checks` or `comparisons`. A file is its name and its bytes.

        Returns the job's id. However often it has to be sent, there is one job.
        """
        answer = self.request(
            "POST",
            f"/v1/{route}",
            files={name: value for name, value in fields.items() if isinstance(value, tuple)},
            data={name: value for name, value in fields.items() if isinstance(value, str)},
            headers={"Idempotency-Key": secrets.token_hex(16)},
        )
        return str(answer["id"])

    def job(self, id_: str, wait: float = 0) -> Json:
        return self.request("GET", f"/v1/jobs/{id_}", params={"wait": wait})

    def jobs(self) -> list[Json]:
        """All that this key may see, newest first."""
        return list(self.every("/v1/jobs"))

    def wait(self, id_: str) -> Json:
        """The job, once it has succeeded. One that fails raises its error."""
        while (job := self.job(id_, _WAIT_SECONDS))["status"] not in ("succeeded", "failed"):
            pass
        if job["error"]:
            raise error_for(job["error"]["code"], job["error"]["detail"])
        return job

    def report(self, id_: str) -> Report:
        """Waits for the check or comparison to end."""
        self.wait(id_)
        return self.cases.report(id_)

    def add(self, *paths: StrPath, label: Label = NO_LABEL, template: bool = False) -> list[Source]:
        return [added.source for added in raise_failures(self.add_each(paths, label, template))]

    def add_each(
        self, paths: Iterable[StrPath], label: Label = NO_LABEL, template: bool = False
    ) -> list[Added | Failure]:
        def add(file: File) -> Added:
            job = self.wait(self._send("sources", file.as_source(label), template=template))
            source = Source(**self.request("GET", f"/v1/sources/{job['source_id']}"))
            unchecked = (
                Unchecked(Span(u["start"], u["end"]), u["reason"], u["detail"], tuple(u["pages"]))
                for u in job["unchecked"]
            )
            return Added(file.path, source, source.id == job["id"], tuple(unchecked))

        files = read_files(paths, "Adding", self._progress)
        return list(map_in_order(partial(attempt, add), files, _JOBS_AT_ONCE))

    def check(self, submission: StrPath, label: Label = NO_LABEL, keep: bool = False) -> Report:
        return self.report(self._send("checks", read_file(submission).labelled(label), keep=keep))

    def check_each(
        self, paths: Iterable[StrPath], label: Label = NO_LABEL, keep: bool = False
    ) -> Iterator[tuple[Path, Report] | Failure]:
        def run(file: File) -> tuple[Path, str]:
            return file.path, self.wait(self._send("checks", file.labelled(label), keep=keep))["id"]

        def fetch(ended: tuple[Path, str] | Failure) -> tuple[Path, Report] | Failure:
            return ended if isinstance(ended, Failure) else (ended[0], self.cases.report(ended[1]))

        files = read_files(paths, "Checking", self._progress)
        ended = map_in_order(partial(attempt, run), files, _JOBS_AT_ONCE)
        # The report of one that is kept is whole only when the others have ended too.
        return map_in_order(fetch, list(ended) if keep else ended, _REPORTS_AT_ONCE)

    def compare(self, submission: StrPath, source: StrPath) -> Report:
        return self._compare(read_file(submission), read_file(source))

    def compare_each(
        self, pairs: Sequence[tuple[Path, Path]]
    ) -> Iterator[tuple[Path, Path, Report] | Failure]:
        def compare(pair: tuple[Path, Path]) -> tuple[Path, Path, Report] | Failure:
            if isinstance(source := attempt_path(lambda file: file, pair[1]), Failure):
                return source
            return attempt_path(lambda file: (*pair, self._compare(file, source)), pair[0])

        results = map_in_order(compare, pairs, _JOBS_AT_ONCE)
        return tracked(results, len(pairs), "Comparing", self._progress)

    def translated(self, report: Report) -> Report:
        """With a machine translation into English of each matched passage."""
        path = f"/v1/checks/{report.id}"
        while not self.request("POST", f"{path}/translation")["is_ready"]:
            time.sleep(0.5)
        asked = {"translate": True, "version": report.version}
        return with_translations_of(
            report, report_from_dict(self.request("GET", f"{path}/report", params=asked))
        )

    def sources(self) -> list[Source]:
        return sorted((Source(**item) for item in self.every("/v1/sources")), key=lambda s: s.name)

    def remove(self, *names: str) -> list[Source]:
        chosen = choose_sources({each for name in names for each in self._named(name)}, names)
        for source in chosen:
            # It was there a moment ago, so an attempt whose answer was lost has removed it.
            with suppress(NotFound):
                self.request("DELETE", f"/v1/sources/{source.id}")
        return chosen

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _named(self, name: str) -> Iterator[Source]:
        yield from (Source(**item) for item in self.every("/v1/sources", name=clean_name(name)))
        with suppress(NotFound):
            if re.fullmatch("[0-9a-f]{16}", name):
                yield Source(**self.request("GET", f"/v1/sources/{name}"))

    def _send(self, route: str, file: File, **switches: bool) -> str:
        fields = asdict(file.label) | {name: "true" for name, is_on in switches.items() if is_on}
        fields |= {"method": self._method} if route == "checks" else {}
        return self.submit(route, file=(file.name, file.data), name=file.name, **fields)

    def _compare(self, submission: File, source: File) -> Report:
        files = {"file": (submission.name, submission.data), "source": (source.name, source.data)}
        return self.report(self.submit("comparisons", method=self._method, **files))

    def every(self, path: str, **parameters: Any) -> Iterator[Json]:
        """The items of all the pages of a list."""
        parameters["limit"] = 1000
        while parameters.get("after", "") is not None:
            page = self.request("GET", path, params=parameters)
            yield from page["items"]
            parameters["after"] = page["next"]

    def request(self, method: str, path: str, **options: Any) -> Json:
        """Any call of the API, repeated while the gateway is away."""
        deadline, pause = time.monotonic() + self._patience, 0.2
        while True:
            try:
                answer = self._http.request(method, path, **options)
            except httpx.TransportError as error:
                cause, asked = str(error) or type(error).__name__, ""
            else:
                if answer.status_code not in _TRY_AGAIN:
                    return _body(answer)
                cause, asked = f"status {answer.status_code}", answer.headers.get("Retry-After", "")
            # Jitter keeps the clients that one outage has stopped from returning together.
            wait = (int(asked) if asked.isdecimal() else pause) * random.uniform(1, 1.5)
            if time.monotonic() + wait > deadline:
                raise Unavailable(f"the gateway is not answering ({cause})")
            self._progress(f"Waiting for the gateway ({cause})", 0, 1)
            time.sleep(wait)
            self._progress(f"Waiting for the gateway ({cause})", 1, 1)
            pause = min(2 * pause, 10)


def _body(answer: httpx.Response) -> Json:
    try:
        body: Json = answer.json() if answer.status_code != 204 else {}
        if answer.is_success:
            return body
        error = error_for(body["code"], body["detail"])
    except (ValueError, KeyError, TypeError):
        raise InvalidInput(
            f"CROSSTRACE_URL is no gateway: it answered {answer.status_code}"
        ) from None
    raise error

"""Sends webhooks, signed as the Standard Webhooks specification says."""

import logging
import ssl
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from http.cookiejar import DefaultCookiePolicy

import httpx
from standardwebhooks import Webhook

from crosstrace.errors import InvalidInput
from crosstrace.jobs.deliveries import Delivery, settle, take_due
from crosstrace.store.database import Database
from crosstrace_services import metrics
from crosstrace_services.gateway.addresses import Address, Network, Resolver, is_allowed, resolve

log = logging.getLogger(__name__)

_SENDERS = 8
_TAKEN_AT_ONCE = 64
_TIMEOUT_SECONDS = 5


class Webhooks:
    def __init__(
        self, database: Database, networks: Sequence[Network], resolver: Resolver = resolve
    ) -> None:
        self._database, self._networks, self._resolve = database, networks, resolver
        self._senders = ThreadPoolExecutor(_SENDERS)
        self._sending: dict[str, Future[None]] = {}
        # No proxy from the environment, which would resolve the host again, and no kept
        # connection, which another host at the same address would reuse with the wrong name.
        self._http = httpx.Client(
            verify=ssl.create_default_context(),
            trust_env=False,
            timeout=_TIMEOUT_SECONDS,
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        self._http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    def accept(self, url: str) -> None:
        """Refuse now what delivery would refuse. A host that is only down gets its chances."""
        with suppress(OSError):
            self._vet(url)

    def send_due(self) -> None:
        self._sending = {id_: sent for id_, sent in self._sending.items() if not sent.done()}
        for due in take_due(self._database, _TAKEN_AT_ONCE - len(self._sending)):
            if due.id not in self._sending:
                self._sending[due.id] = self._senders.submit(self.deliver, due)

    def deliver(self, delivery: Delivery) -> None:
        try:
            status = self._post(delivery)
        except (InvalidInput, OSError, httpx.HTTPError):
            status = 0
        is_delivered = 200 <= status < 300
        outcome = "delivered" if is_delivered else "abandoned" if delivery.is_last else "retried"
        metrics.WEBHOOKS.labels(outcome).inc()
        log.info("webhook %s", outcome, extra={"job": delivery.job, "status": status})
        if outcome != "retried":
            settle(self._database, delivery)

    def _vet(self, url: str) -> tuple[httpx.URL, Sequence[Address]]:
        try:
            parsed = httpx.URL(url)
        except (httpx.InvalidURL, ValueError) as error:
            raise InvalidInput("webhook_url is not a URL") from error
        if (
            parsed.scheme not in ("http", "https")
            or not parsed.raw_host
            or (parsed.port or 0) not in range(65536)
        ):
            raise InvalidInput("webhook_url must be an http or https URL")
        addresses = self._resolve(parsed.raw_host.decode())
        if not all(is_allowed(address, self._networks) for address in addresses):
            raise InvalidInput(
                "webhook_url is an internal address; see CROSSTRACE_WEBHOOK_NETWORKS"
            )
        return parsed, addresses

    def _post(self, delivery: Delivery) -> int:
        """Connects to a vetted address, not to the name, whose answer could have changed since."""
        url, addresses = self._vet(delivery.url)
        now = datetime.now(UTC)
        headers = {
            "Host": url.netloc.decode(),
            "Content-Type": "application/json",
            "webhook-id": delivery.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(delivery.secret).sign(delivery.id, now, delivery.body),
        }
        for address in addresses:
            with (
                suppress(httpx.ConnectError, httpx.ConnectTimeout),
                self._http.stream(
                    "POST",
                    url.copy_with(host=str(address)),
                    content=delivery.body,
                    headers=headers,
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as answer,
            ):
                return answer.status_code
        return 0

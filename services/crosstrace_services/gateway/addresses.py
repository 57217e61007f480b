"""Which addresses a webhook may be sent to."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
#: A host's addresses. Raises `OSError` if it has none.
Resolver = Callable[[str], Sequence[Address]]

# All public IPv6 addresses lie here. That leaves out NAT64 and IPv4-mapped ones.
_PUBLIC_IPV6 = IPv6Network("2000::/3")
# 6to4 and Teredo carry an IPv4 address inside, and `is_global` differs between Pythons on the rest.
_SPECIAL = (
    IPv6Network("2002::/16"),
    IPv6Network("2001::/23"),
    IPv4Network("192.0.0.0/24"),
    IPv4Network("192.88.99.0/24"),
)


def resolve(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise OSError("not a host name") from error
    return [ip_address(address[0]) for *_, address in found]


def is_allowed(address: Address, networks: Sequence[Network]) -> bool:
    if any(address in network for network in networks):
        return True
    if address.version == 6 and address not in _PUBLIC_IPV6:
        return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special

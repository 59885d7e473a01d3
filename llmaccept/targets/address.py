"""A server's URL as people give it, taken apart."""

import ipaddress
import re
import ssl
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from requests.utils import get_environ_proxies, select_proxy

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.limits import Limits
from llmaccept.errors import CannotRun
from llmaccept.targets.file import Target, expanded


@dataclass(frozen=True)
class Address:
    """The parts of a server's URL."""

    origin: str
    host: str
    path: str
    query: dict[str, str]
    login: str | None  # user:password


def parse_address(url: str) -> Address:
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        valid = parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"\s", url)
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        valid, host = False, ""
    if not valid or not host:
        raise CannotRun("The server's URL must look like http://host:port/prefix. The scheme and /v1 may be left out.")
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return Address(origin, host, parts.path.rstrip("/"), dict(parse_qsl(parts.query)), login)


def endpoint_of(target: Target, address: Address, path: str) -> Endpoint:
    if target.ca_file:
        try:
            ssl.create_default_context(cafile=target.ca_file)
        except OSError as error:
            raise CannotRun(f"Cannot use {target.ca_file} as a CA file: {error.strerror}.") from None
    proxy = target.proxy and expanded(target.proxy)
    if proxy is None and not _is_loopback(address.host):
        proxy = select_proxy(address.origin, get_environ_proxies(address.origin))
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    query = address.query | {name: expanded(value) for name, value in target.query.items()}
    limits = Limits(target.timeout, target.idle_timeout)
    return Endpoint(address.origin + path, query, limits, ca_file=target.ca_file, proxy=proxy or None)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

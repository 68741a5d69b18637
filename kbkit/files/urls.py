"""Addresses as they may be stored and shown."""

import re
from typing import Any

import msgspec

_URL = re.compile(r"(?<=\w://)[^\s<>\"]+")
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(:\d*)?")
_SECRET = re.compile(
    r"(?i)([\w.-]*[-_.])?(key|pass|pwd|auth|sig|jwt)="
    r"|[\w.-]*(apikey|accesskey|token|secret|password|passwd|signature|credentials?)="
)


def without_credentials(text: str) -> str:
    """A URL, or any text that holds some, less their user info and their keys and tokens."""
    if "://" not in text:
        return text
    return _URL.sub(lambda url: _without_keys(_without_user(url[0])), text)


def public_json(value: object) -> bytes:
    """A value as JSON, without the credentials of any URL in it."""
    encoded = msgspec.json.encode(value)
    if b"://" not in encoded or without_credentials(text := encoded.decode()) == text:
        return encoded
    return msgspec.json.encode(_public(msgspec.json.decode(encoded)))


def _public(value: Any) -> Any:
    if isinstance(value, dict):
        return {without_credentials(name): _public(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_public, value))
    return without_credentials(value) if isinstance(value, str) else value


def _without_user(url: str) -> str:
    authority = _AUTHORITY.findall(url)[0]
    end = authority.rfind("@")
    if end < 0 and not _HOST.fullmatch(authority):
        end = url.find("@")  # What stands for a port is a password with an unescaped / ? or #.
    return url[end + 1 :]


def _without_keys(url: str) -> str:
    address, _, rest = url.partition("?")
    query, mark, fragment = rest.partition("#")
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not _SECRET.match(parameter[:100])]
    if kept == parameters:
        return url
    return address + ("?" if kept else "") + "&".join(kept) + mark + fragment

"""Keeping secrets out of what envgen prints and writes."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

MASK = "***"
SECRET_PARAMETER = re.compile(
    r"(?i)auth|credential|key|pass|secret|sig|token|^(x-amz-|x-goog-|expires|policy|jwt|code$)"
)
"""Finds, in the name of a query's parameter, that it is a token or a part of a signature."""

SECRET_NAME = re.compile("TOKEN|SECRET|PASSW|KEY|CREDENTIAL", re.IGNORECASE)
_SHORTEST = 4  # of a value whose variable is named as a secret
_SHORTEST_UNNAMED = 8  # shorter values, such as `true` or `Release`, are common in any log

# https://me:pw@host and https://TOKEN@host, but not ssh://git@host.
_LOGIN = re.compile(r"(https?://)[^/\s]*@|(://)[^/\s:]*+:[^/\s]*@")
_CONDA_TOKEN = re.compile(r"(://[^/\s]++/t/)[\w-]++(?=/)")
_WORD_WITH_QUERY = re.compile(r"""(?<![^\s'"<>])([^\s'"<>?]*+\?)([^\s'"<>]++)""")
_PARAMETER = re.compile(r"(?<![^&;?#])([^&;?#=]*+)=[^&;#]*+")


class Secrets:
    """Masks some values however a program spells them, and the secret parts of any URL."""

    def __init__(self, values: Collection[str] = ()) -> None:
        # Programs indent, escape or cut a secret of several lines, so each line counts alone.
        lines = {line.strip() for value in values for line in value.splitlines()}
        self.values = frozenset(each for each in (*values, *lines) if len(each) >= _SHORTEST)
        longest_first = sorted(self.values, key=len, reverse=True)
        patterns = [pattern for value in longest_first for pattern in _spellings(value)]
        self.pattern = re.compile("|".join(patterns)) if patterns else None
        # The most characters that a spelling takes: each byte may be percent-encoded.
        self.longest = max((3 * len(os.fsencode(value)) for value in self.values), default=0)

    @classmethod
    def among(
        cls, passed: Mapping[str, str], proxies: Mapping[str, str], public: Collection[str] = ()
    ) -> "Secrets":
        """Find the secrets in the variables that a step is given. `public` names some with none."""
        found = []
        for name, value in passed.items():
            shortest = _SHORTEST if SECRET_NAME.search(name) else _SHORTEST_UNNAMED
            if name not in public and len(value) >= shortest:
                found.append(value)
        for value in (*proxies.values(), *passed.values()):
            found += _secret_parts(value)
        for value in proxies.values():  # a proxy may be given with no scheme
            found += _secret_parts(f"http://{value}")
        return cls(found)

    def mask(self, text: str) -> str:
        return mask_urls(self.mask_values(text))

    def mask_values(self, text: str) -> str:
        return self.pattern.sub(MASK, text) if self.pattern else text


_in_use = Secrets()


def hide_from_messages(secrets: Secrets) -> None:
    """Have `redact` mask these too, for the rest of this process."""
    global _in_use
    if not secrets.values <= _in_use.values:
        _in_use = Secrets(_in_use.values | secrets.values)


def mask_urls(text: str) -> str:
    """Mask each URL's password, and each token or signature in its query."""
    if "://" in text:
        text = _LOGIN.sub(rf"\1\2{MASK}@", text)
        text = _CONDA_TOKEN.sub(rf"\1{MASK}", text)
    return _WORD_WITH_QUERY.sub(_mask_query, text) if "?" in text else text


def without_credentials(text: str) -> str:
    """Take the user and password out of every URL in a text. SSH keeps its user's name."""
    return _LOGIN.sub(r"\1\2", text)


def redact(text: str) -> str:
    """Prepare a text for a message: take out each URL's credentials, conda token and query."""
    text = re.sub(r"(://[^/\s]++)/t/[\w-]++(?=/)", r"\1", without_credentials(text))
    return _in_use.mask_values(re.sub(r"(?<=[\w/])\?[\w-]++=[^\s'\"]*", "", text))


def mask_known(text: str) -> str:
    """Mask URLs, and the secrets of every step that this process has prepared."""
    return _in_use.mask(text)


def _mask_query(word: re.Match[str]) -> str:
    def mask(parameter: re.Match[str]) -> str:
        return f"{parameter[1]}={MASK}" if SECRET_PARAMETER.search(parameter[1]) else parameter[0]

    is_url = "/" in word[1]  # also the bare path of a request, and not C's `a?key=1:0`
    return word[1] + _PARAMETER.sub(mask, word[2]) if is_url else word[0]


def _secret_parts(value: str) -> Iterable[str]:
    """List the secrets of a URL, since a program may print one without the rest."""
    parts = []
    for login in re.findall(r"://([^/\s]+)@", value):
        if ":" in login or value.startswith("http"):
            parts += [login, login.partition(":")[2]]
    for pair in value.partition("?")[2].split("&") if "://" in value else ():
        name, _, text = pair.partition("=")
        if SECRET_PARAMETER.search(name) and len(text) >= _SHORTEST_UNNAMED:
            parts.append(text)
    return parts


def _spellings(value: str) -> Iterator[str]:
    """Give patterns for a value: plain, escaped or percent-encoded, and inside base64."""
    import base64

    yield "".join(map(_character_pattern, value))
    data = os.fsencode(value)
    if len(data) < _SHORTEST_UNNAMED:
        return
    # As in a Basic login, where what comes before it shifts it by up to two bytes.
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + data).decode()
        yield re.escape(encoded[(8 * shift + 5) // 6 : 8 * (shift + len(data)) // 6])


def _character_pattern(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%{byte:02x}" for byte in os.fsencode(character))
    plus = r"|\+" if character == " " else ""
    return rf"(?:\\?{re.escape(character)}|(?i:{encoded}){plus})"

"""Gets an input's bytes, within limits of size and time."""

import time
from typing import BinaryIO

from claimwire_cli.readers.items import FormatError

MAX_FILE_BYTES = 64 * 2**20
FETCH_SECONDS = 30.0
_TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def read_whole(stream: BinaryIO) -> bytes:
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise FormatError(_TOO_LARGE)
    return content


def fetch(url: str) -> bytes:
    """Only for a URL that the user named. Links inside pages and feeds are never followed."""
    import httpx

    deadline, content = time.monotonic() + FETCH_SECONDS, bytearray()
    try:
        with httpx.stream(
            "GET", url, headers={"User-Agent": "claimwire"}, follow_redirects=True, timeout=FETCH_SECONDS
        ) as response:
            if not response.is_success:
                raise OSError(f"the server answered {response.status_code} {response.reason_phrase}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise FormatError(_TOO_LARGE)
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
    except httpx.TimeoutException as error:
        raise OSError(f"no full answer within {FETCH_SECONDS:g} seconds") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise OSError(f"cannot be fetched: {error}") from error
    return bytes(content)

"""The password and the API token of a shared collection. Only their hashes are stored."""

import secrets
import time
from hashlib import sha256
from threading import Lock

from werkzeug.security import check_password_hash, generate_password_hash

from searchapp.errors import SearchAppError
from searchapp.store import Store

SHORTEST_PASSWORD = 8
MAX_ATTEMPTS = 5
LOCKOUT_SECONDS = 15 * 60

_SETTING = "access"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


class Access:
    """Reads the store when it is made, so that a new password holds from the next request."""

    def __init__(self, store: Store) -> None:
        self._settings = store.settings
        self._hashes: dict[str, str] = store.settings.get(_SETTING) or {}

    @property
    def has_password(self) -> bool:
        return bool(self._hashes)

    @property
    def stamp(self) -> str:
        """Changes with the password."""
        return _digest(self._hashes.get("password", ""))

    def set_password(self, password: str) -> str:
        """Returns a new API token. The old one, and every browser's sign-in, end."""
        if len(password) < SHORTEST_PASSWORD:
            raise SearchAppError("A password needs %(count)d characters or more.", count=SHORTEST_PASSWORD)
        token = secrets.token_urlsafe(32)
        self._hashes = {"password": generate_password_hash(password), "token": _digest(token)}
        self._settings.set(_SETTING, self._hashes)
        return token

    def remove_password(self) -> None:
        self._hashes = {}
        self._settings.set(_SETTING, None)

    def accepts_password(self, password: str) -> bool:
        return self.has_password and check_password_hash(self._hashes["password"], password)

    def accepts_token(self, token: str) -> bool:
        return secrets.compare_digest(self._hashes.get("token", ""), _digest(token))


class Attempts:
    """Recent tries at the password, by address."""

    def __init__(self) -> None:
        self._recent: list[tuple[float, str]] = []
        self._lock = Lock()

    def admit(self, address: str) -> bool:
        """Counts the try before it is judged, so that guesses sent together gain nothing."""
        with self._lock:
            now = time.monotonic()
            self._recent = [attempt for attempt in self._recent if now - attempt[0] < LOCKOUT_SECONDS]
            if sum(other == address for _, other in self._recent) >= MAX_ATTEMPTS:
                return False
            self._recent.append((now, address))
            return True

    def forgive(self, address: str) -> None:
        with self._lock:
            self._recent = [attempt for attempt in self._recent if attempt[1] != address]

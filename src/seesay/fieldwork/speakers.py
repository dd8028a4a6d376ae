"""Who records into a folder, and the secrets by which their phones and the linguist are known."""

import secrets

from seesay.consent import person_key
from seesay.consent.record import Person, Record
from seesay.errors import SeesayError
from seesay.files.text import escaped

MOST_SPEAKERS = 1000


class RefusedError(SeesayError):
    """A request that will not succeed if it is sent again. `key` names the page's wording for it."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Speaker(Person):
    skipped: list[str] = []  # ids of pictures


class Register(Record[Speaker]):
    """It outlasts the server, so that links and phones still work after a restart."""

    token: str  # the secret that opens the linguist's view

    @classmethod
    def new(cls) -> "Register":
        return cls(link=secrets.token_urlsafe(12), token=secrets.token_urlsafe(18))

    def holder_of(self, key: str) -> Speaker | None:
        return next((one for one in self.speakers if is_secret(key, one.key)), None)

    def add(self, key: str) -> Speaker:
        if len(self.speakers) >= MOST_SPEAKERS:
            raise RefusedError("not_allowed", f"A folder takes at most {MOST_SPEAKERS:,} speakers.")
        last = max((one.number for one in self.speakers), default=0)
        self.speakers.append(Speaker(number=last + 1, key=key))
        self.speakers[-1].first_id = self.id_for(key)
        return self.speakers[-1]

    def called(self, name: str) -> Speaker:
        """By their id, or else by their name in any letter case."""
        by_id = [one for one in self.speakers if one.id == name.strip().upper()]
        if found := by_id or [one for one in self.speakers if _same_name(one.name, name)]:
            return found[0]
        known = ", ".join(f"{one.id} ({one.name})" if one.name else one.id for one in self.speakers)
        raise RefusedError("not_allowed", f"No speaker is called {name!r}. There are: {known or 'none'}.")

    def is_withdrawn(self, audio: str) -> bool:
        owner = self.owner(audio)
        return bool(owner and owner.withdrawn)

    def same_person(self, speaker: Speaker) -> list[Speaker]:
        return self.named(speaker.label)


def _same_name(first: str, second: str) -> bool:
    return bool(first) and person_key(first) == person_key(second)


def is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(escaped(given).encode(), escaped(secret).encode())

"""What can be wrong with a profile, or with a question put to it."""


class ProfileError(ValueError):
    """A fault in a profile. `location` is its place there, so that whoever has the file can give the line."""

    def __init__(self, cause: str, *location: str | int) -> None:
        super().__init__(cause)
        self.location = location


class UnsupportedSkillError(ProfileError):
    """No assignment of resources meets the skill's contract."""


class AmbiguousSkillBindingError(ProfileError):
    """Several assignments meet the skill's contract, and nothing chooses between them."""


class StaleProfileError(ProfileError):
    """The engine's skills have changed since the profile was bound."""

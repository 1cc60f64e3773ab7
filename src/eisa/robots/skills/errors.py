"""What can be wrong with a profile, or with a question put to it."""


class ProfileError(ValueError):
    """`location` is the place within the profile, so that whoever has its file can give the line."""

    def __init__(self, cause: str, *location: str | int) -> None:
        super().__init__(cause)
        self.location = location


class UnsupportedSkillError(ProfileError):
    """No assignment of resources meets the skill's contract."""


class AmbiguousSkillBindingError(ProfileError):
    """Several do, and nothing chooses between them."""


class StaleProfileError(ProfileError):
    """The engine's skills have changed since the profile was bound."""

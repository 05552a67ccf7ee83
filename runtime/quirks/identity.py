"""The facts of a model id, as callers get them."""

from typing import Any, NamedTuple

from quirks.taxonomy import UNKNOWN


class Identity(NamedTuple):
    """What a model id says about the model."""

    class_: str = UNKNOWN
    family: str | None = None
    revision: str | None = None
    effort: str | None = None
    thinking_variant: bool = False
    unreviewed: bool = False
    """The revision is newer than any that the rules' authors have reviewed."""

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(("class", "family", "revision", "effort", "thinking_variant"), self, strict=False))

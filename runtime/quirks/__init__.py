"""The quirks of LLM hosts and models, answered from compiled rules.

Importing this loads only what a look-up needs. The rest loads on first use, so the core too names errors and
`Identity` through this package.
"""

from typing import TYPE_CHECKING

from quirks.policy import Assignments, Policy
from quirks.resolver import classify, resolve, resolve_cascade
from quirks.rules import Rules, load

__all__ = [
    "AmbiguousOverlapError",
    "Assignments",
    "Identity",
    "OverrideError",
    "Policy",
    "QuirksError",
    "Rules",
    "RulesError",
    "Target",
    "classify",
    "load",
    "resolve",
    "resolve_cascade",
]

if TYPE_CHECKING:
    from quirks import errors as errors
    from quirks import local as local
    from quirks import reply as reply
    from quirks import request as request
    from quirks import sdk as sdk
    from quirks import updates as updates
    from quirks.errors import AmbiguousOverlapError, OverrideError, QuirksError, RulesError
    from quirks.identity import Identity
    from quirks.rule import Target
else:

    def __getattr__(name: str) -> object:
        import importlib

        if name in ("errors", "local", "reply", "request", "sdk", "updates"):
            return importlib.import_module(f"quirks.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'quirks' has no attribute {name!r}")
        home = {"Identity": "identity", "Target": "rule"}.get(name, "errors")
        return globals().setdefault(name, getattr(importlib.import_module(f"quirks.{home}"), name))

    def __dir__() -> list[str]:
        return [*{*globals(), *__all__}]

"""What is stored, and what is computed from it. The calls named here need no Django."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evaluation.library import compare, evaluate, score, simulate

__all__ = ["compare", "evaluate", "score", "simulate"]


def __getattr__(name: str) -> Any:
    """The library is loaded when it is first used, so that importing one module stays quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from evaluation import library

    return getattr(library, name)

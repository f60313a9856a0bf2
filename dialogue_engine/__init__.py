"""Task-oriented dialogue systems as a plain library: no Django, usable from a notebook."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialogue_engine.library import Bot, load_corpus, load_pack, load_system

__version__ = "0.1.0"
__all__ = ["Bot", "load_corpus", "load_pack", "load_system"]


def __getattr__(name: str) -> Any:
    """The library is loaded when it is first used, so that importing one module stays quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dialogue_engine import library

    return getattr(library, name)

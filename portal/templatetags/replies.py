"""How a system's reply, and its tool calls, read on a page."""

import json
from functools import cache

from django import template
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

register = template.Library()


@register.filter
def markdown(text: str | None) -> SafeString:
    return SafeString(_renderer().render(text or ""))


@register.filter
def indented(text: str | None) -> str:
    """Lay JSON out to be read. Any other text stays as it is."""
    try:
        return json.dumps(json.loads(text or ""), indent=1, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text or ""


@cache
def _renderer() -> MarkdownIt:
    """HTML stays text, and no picture is loaded, as its address could carry the chat away."""
    renderer = MarkdownIt("js-default", {"breaks": True}).disable("image")
    renderer.validateLink = lambda url: url.lower().startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]
    return renderer

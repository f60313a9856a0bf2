from typing import Any

from django import template

from evaluation.studies.arena import public_arenas

register = template.Library()


@register.simple_tag
def has_public_arena() -> bool:
    return public_arenas().exists()


@register.filter
def places_filled(study: Any) -> int:
    """The study must come from `with_progress`."""
    return int(study.given - study.surplus)

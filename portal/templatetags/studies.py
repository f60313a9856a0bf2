from django import template

from evaluation.studies.arena import public_arenas

register = template.Library()


@register.simple_tag
def has_public_arena() -> bool:
    return public_arenas().exists()

from django import template

register = template.Library()

# The first that fits wins, so a form in the admin stays under the link that led to it.
_SECTIONS = {
    "home": ("/home/",),
    "chat": ("/chat/",),
    "tables": ("/tables/",),
    "annotate": ("/annotate/",),
    "packs": ("/packs/", "/admin/catalog/pack/", "/admin/conversations/booking/"),
    "runs": ("/runs/", "/checks/", "/judgings/", "/admin/runs/", "/admin/gates/"),
    "studies": ("/studies/", "/admin/studies/"),
    "leaderboard": ("/leaderboard/",),
    "corpora": ("/corpora/", "/admin/catalog/corpus/"),
    "models": ("/models/", "/trainings/", "/admin/training/", "/admin/catalog/"),
    "status": ("/status/",),
    "admin": ("/admin/",),
}


@register.filter
def section(path: str) -> str:
    """The part of the navigation that a page belongs to."""
    if path == "/":
        return "chat"
    return next((name for name, starts in _SECTIONS.items() if path.startswith(starts)), "")

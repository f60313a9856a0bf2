"""What a page shows of an item. Only this reaches an annotator, and it names no system."""

from typing import Any

from evaluation.studies.models import Item, Study
from portal.forms.answers import AnswerForm
from portal.inspector import marked_state, matches_of


def template_of(study: Study) -> str:
    return f"studies/{study.kind}.html" if study.is_live else "studies/item.html"


def item_context(
    study: Study, item: Item, form: AnswerForm, is_swapped: bool = False
) -> dict[str, Any]:
    context: dict[str, Any] = {"study": study, "form": form, "is_erased": item.is_erased}
    if study.is_live or item.is_erased:
        return context | {"brief": item.task.brief if item.task else ()}
    if item.turn is None:
        return context | {"whole": [(o, form.marks(n)) for n, o in enumerate(item.outputs, 1)]}
    outputs = item.outputs[::-1] if is_swapped else item.outputs
    return context | {
        "history": item.turn.heard_before(),
        "record": outputs[0],
        "is_pair": len(outputs) > 1,
        "outputs": [(o, marked_state(o.state or {}, o.state or {})) for o in outputs],
        "matches": matches_of(outputs[0], form.pack) if form.pack.tables else [],
    }

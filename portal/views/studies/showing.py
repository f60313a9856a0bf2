"""What a page shows of an item. Only this reaches an annotator, and it names no system."""

from typing import Any

from evaluation.studies.models import Item
from portal.forms.answers import AnswerForm
from portal.inspector import marked_state, matches_of


def item_context(item: Item, form: AnswerForm, is_swapped: bool = False) -> dict[str, Any]:
    if item.turn is None:
        return {"form": form, "brief": item.task.brief}
    outputs = item.outputs[::-1] if is_swapped else item.outputs
    return {
        "form": form,
        "history": item.turn.heard_before(),
        "record": outputs[0],
        "is_pair": len(outputs) > 1,
        "outputs": [(o, marked_state(o.state or {}, o.state or {})) for o in outputs],
        "matches": matches_of(outputs[0], form.pack) if form.pack.tables else [],
    }

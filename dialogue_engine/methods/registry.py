"""The neural methods, by name. A checkpoint's card says which of them it is for."""

from dialogue_engine.backends.runner import TextFormat
from dialogue_engine.extensions import extensions
from dialogue_engine.methods.changes import examples as tracker_examples
from dialogue_engine.methods.changes import format as changes
from dialogue_engine.methods.graddst import changes as graddst_changes
from dialogue_engine.methods.graddst import examples as graddst_examples
from dialogue_engine.methods.graddst import published as graddst
from dialogue_engine.methods.gradres import examples as gradres_examples
from dialogue_engine.methods.gradres import format as gradres
from dialogue_engine.methods.meanings import examples as meanings_examples
from dialogue_engine.methods.method import Method
from dialogue_engine.methods.thesis import examples as thesis_examples
from dialogue_engine.methods.thesis import policy as thesis_policy
from dialogue_engine.methods.thesis import tracker as thesis

_single = TextFormat.single

METHODS = {
    "meanings": Method("tracker", None, meanings_examples.prepare, reads_schema=True),
    "tracker": Method(
        "tracker", _single(changes.write_input, changes.read_output), tracker_examples.prepare
    ),
    "thesis-tracker": Method(
        "tracker", _single(thesis.write_input, thesis.read_output), thesis_examples.for_tracker
    ),
    "graddst": Method(
        "tracker",
        _single(graddst.write_input, graddst.read_output),
        graddst_examples.for_published,
        reads_schema=True,
    ),
    "graddst-changes": Method(
        "tracker",
        TextFormat(graddst_changes.write_inputs, graddst_changes.read_outputs),
        graddst_examples.for_changes,
        reads_schema=True,
    ),
    "thesis-generative": Method(
        "policy",
        _single(thesis_policy.write_generative_input, thesis_policy.read_output),
        thesis_examples.for_generative,
    ),
    "thesis-classifier": Method(
        "policy",
        _single(thesis_policy.write_classifier_input, thesis_policy.read_output),
        thesis_examples.for_classifier,
        classifies=True,
    ),
    "gradres": Method(
        "responder",
        _single(gradres.write_input, gradres.read_output),
        gradres_examples.prepare,
        reads_schema=True,
    ),
    "act-tagger": Method(
        "tagger",
        _single(thesis_policy.write_tagger_input, thesis_policy.read_output),
        thesis_examples.for_tagger,
    ),
}
METHODS |= extensions("methods")

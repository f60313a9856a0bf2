"""Registering a language model, and making systems of models and checkpoints."""

from django.db import models, transaction

from dialogue_engine.agents.own_tools import OwnTool
from dialogue_engine.backends import waiting
from dialogue_engine.backends.served import Request, ServedModel
from dialogue_engine.errors import InputError
from evaluation.catalog.models import DEFAULT_SYSTEM, Agent, Checkpoint, LanguageModel, System
from evaluation.catalog.models.addresses import valid_address
from evaluation.catalog.services import check_new_name
from evaluation.validation import validated

_NAMED_MODELS = 8


def check_model(model: LanguageModel) -> None:
    """Make one test call, after asking the server for its model if none is named."""
    model.url = model.url.rstrip("/").removesuffix("/chat/completions")
    if not model.model_id:
        model.model_id = _only_model(model)
    request = Request({"messages": [{"role": "user", "content": "Reply with the word OK."}]})
    [reply] = ServedModel(model.server).complete([request])
    if reply.failure:
        raise InputError(f"the test call to {model.url} failed: {reply.failure}")


def add_model(model: LanguageModel) -> LanguageModel:
    check_new_name(LanguageModel, model.name)
    with validated():
        model.full_clean()
    check_model(model)
    model.save()
    return model


def check_tools(tools: tuple[OwnTool, ...] | None) -> None:
    for tool in tools or ():
        if tool.url:
            with validated(f"the tool {tool.name}: "):
                valid_address(tool.url)


@transaction.atomic
def add_agent(agent: Agent) -> System:
    """Store an agent, with a system of the same name."""
    check_new_name(System, agent.name)
    check_tools(agent.tools)
    with validated():
        agent.full_clean(exclude=["tools"])
    agent.save()
    return System.objects.create(name=agent.name, agent=agent)


def add_pipeline(name: str, parts: dict[str, str]) -> System:
    """Store a system of named parts, by stage. Without a tracker, it has the default system's."""
    check_new_name(System, name)
    fields: dict[str, models.Model | None] = {}
    for stage, part in parts.items():
        checkpoint = Checkpoint.objects.filter(name=part, stage=stage).first()
        model = LanguageModel.objects.filter(name=part).first()
        if checkpoint and model:
            raise InputError(f"both a checkpoint and a model are called {part!r}; use the admin")
        if not (checkpoint or model):
            known = [*Checkpoint.objects.filter(stage=stage), *LanguageModel.objects.all()]
            listed = ", ".join(map(str, known))
            raise InputError(f"there is no {stage} or model {part!r}; choose from: {listed}")
        fields |= {stage: checkpoint, f"{stage}_model": model}
    if "tracker" not in parts:
        fields["tracker"] = System.named(DEFAULT_SYSTEM).tracker
    return System.objects.create(name=name, **fields)


def _only_model(model: LanguageModel) -> str:
    from dialogue_engine.backends.completions import model_ids  # Late, as `openai` loads slowly.

    [(_, ids)] = waiting.results([model_ids(model.server)])
    if isinstance(ids, str):
        raise InputError(f"{model.url} did not list its models, so name one: {ids}")
    if len(ids) != 1:
        some = ", ".join(ids[:_NAMED_MODELS]) + (", …" if ids[_NAMED_MODELS:] else "")
        raise InputError(f"{model.url} has {len(ids)} models, so name one: {some}")
    return ids[0][:300]

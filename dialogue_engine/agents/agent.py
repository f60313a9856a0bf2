"""A language model with tools as a whole system. The portal, not the model, hears the yes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from dialogue_engine.acts import Act, general
from dialogue_engine.agents.own_tools import OwnTool
from dialogue_engine.agents.tools import CONSTRAINTS, Toolbox, tools_of
from dialogue_engine.backends import waiting
from dialogue_engine.backends.served import Call, Reply, Request, ServedModel
from dialogue_engine.context import Context
from dialogue_engine.corpora.spans import delexicalise
from dialogue_engine.dialogue import ModelCall, ToolCall, Usage
from dialogue_engine.errors import InputError
from dialogue_engine.language.replies import is_plain_yes
from dialogue_engine.memory import recall
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, listing
from dialogue_engine.pipeline import Pipeline, Stage
from dialogue_engine.policy import confirming
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.rows import acts_in
from dialogue_engine.tracking import task_turn
from dialogue_engine.transcripts.messages import as_text, messages_of

MAX_TOOL_CALLS = 12

_PROMPT = (
    "You help people with {services}. Take every fact from your tools, and never make one up. "
    "Offer one row at a time unless asked for a list, and ask for what a booking lacks. To book, "
    "change or cancel, call the tool as soon as you have the details: it asks the user to confirm. "
    "Keep your replies short."
)


@dataclass(frozen=True)
class Agent:
    model: ServedModel
    prompt: str = ""
    # None for the pack's own services.
    tools: tuple[OwnTool, ...] | None = None
    max_tool_calls: int = MAX_TOOL_CALLS

    def pipeline(self, pack: Pack, desk: Desk) -> Pipeline:
        """The portal's own stages word a read-back, and take the yes to it."""
        policy = _where_missing("acts", RulePolicy(pack, desk))
        responder = _where_missing("response", TemplateResponder(pack))
        return Pipeline(pack, _AgentStage(self, pack, desk), policy, responder, is_checked=False)


def _where_missing(name: str, stage: Stage) -> Stage:
    return lambda batch: [c if getattr(c.turn, name) is not None else stage([c])[0] for c in batch]


@dataclass
class _Work:
    """One turn, as far as the agent has got with it."""

    context: Context
    toolbox: Toolbox
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    response: str | None = None
    failure: str = ""

    @property
    def is_over(self) -> bool:
        return bool(self.response or self.failure or self.toolbox.steps)


@dataclass(frozen=True)
class _AgentStage:
    agent: Agent
    pack: Pack
    desk: Desk

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        works = {
            number: _Work(context, Toolbox(context, self.pack, self.desk))
            for number, context in enumerate(contexts)
            if not self._confirms(context)
        }
        while going := [work for work in works.values() if not work.is_over]:
            replies = self.agent.model.complete(map(self._request, going))
            for work, reply in zip(going, replies, strict=True):
                self._take(work, reply)
            self._run_own_tools(going)
        return [
            self._finished(works[number])
            if number in works
            else task_turn(context, context.previous_state, [general("affirm")])
            for number, context in enumerate(contexts)
        ]

    def _confirms(self, context: Context) -> bool:
        has_bookings = self.agent.tools is None
        is_yes = has_bookings and is_plain_yes(context.turn.utterance)
        return is_yes and bool(recall(context.history).read_back)

    def _definitions(self) -> dict[str, dict[str, Any]]:
        if self.agent.tools is None:
            return {name: tool.definition for name, tool in tools_of(self.pack).items()}
        return {tool.name: tool.definition for tool in self.agent.tools}

    def _request(self, work: _Work) -> Request:
        context, prompt = work.context, self.agent.prompt
        if self.agent.tools is None:
            services = listing([Phrases(self.pack, name).plural for name in self.pack.schema])
            prompt = f"{prompt or _PROMPT.format(services=services)}\n\n{CONSTRAINTS}"
            prompt += f" Today is {context.today:%A %Y-%m-%d}."
        turns = [*context.history, replace(context.turn, tool_calls=tuple(work.calls))]
        # Some servers refuse a history that holds arguments which are not JSON.
        turns = [replace(t, tool_calls=tuple(map(_sendable, t.tool_calls))) for t in turns]
        opening = [{"role": "system", "content": prompt}] if prompt else []
        body: dict[str, Any] = {"messages": [*opening, *messages_of(turns)]}
        if definitions := self._definitions():
            body["tools"] = list(definitions.values())
        return Request(body, context.dialogue, is_shown=True)

    def _take(self, work: _Work, reply: Reply) -> None:
        work.usage += reply.usage
        if reply.failure or not reply.calls:
            work.failure, work.response = reply.failure, reply.text.strip() or None
        elif len(work.calls) + len(reply.calls) > self.agent.max_tool_calls:
            work.failure = f"it made more than {self.agent.max_tool_calls} tool calls in one turn"
        else:
            for number, call in enumerate(reply.calls):
                said = "" if number else reply.text
                work.calls.append(
                    ToolCall(call.name, call.arguments, self._result(work, call), said)
                )

    def _result(self, work: _Work, call: Call) -> str | None:
        """Return a call's result, or None if it is for one of the researcher's tools to give."""
        try:
            if call.name not in self._definitions():
                raise InputError(f"there is no tool {call.name}")
            if (arguments := _arguments(call.arguments)) is None:
                raise InputError("the arguments must be a JSON object")
            return (
                as_text(work.toolbox.run(call.name, arguments))
                if self.agent.tools is None
                else None
            )
        except InputError as error:
            return as_text({"error": str(error)})

    def _run_own_tools(self, works: list[_Work]) -> None:
        tools = {tool.name: tool for tool in self.agent.tools or ()}
        open_calls = [(w, n, c) for w in works for n, c in enumerate(w.calls) if c.result is None]
        asked = (tools[c.name].answer(_arguments(c.arguments) or {}) for _, _, c in open_calls)
        for number, result in waiting.results(asked) if open_calls else ():
            work, place, call = open_calls[number]
            work.calls[place] = replace(call, result=result)

    def _finished(self, work: _Work) -> Context:
        toolbox, context, response = work.toolbox, work.context, work.response
        logged = ModelCall("agent", context.turn.utterance, response or "")
        context = context.having(calls=(logged,), tool_calls=tuple(work.calls), usage=work.usage)
        if work.failure:
            return context.having(failure=work.failure)
        if self.agent.tools is None:
            context = task_turn(context, toolbox.state, ())
        if response is None:
            return context.having(acts=tuple(confirming.read_back(toolbox.steps)))
        acts = (*toolbox.done, *acts_in(response, context, self.pack, toolbox.found))
        delexicalised = _delexicalised(response, acts)
        return context.having(acts=acts, response=response, delexicalised=delexicalised)


def _arguments(text: str) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(text or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def _sendable(call: ToolCall) -> ToolCall:
    return (
        call
        if call.arguments and _arguments(call.arguments) is not None
        else replace(call, arguments="{}")
    )


def _delexicalised(response: str, acts: Sequence[Act]) -> str:
    starts = ((response.lower().find(act.value.lower()), act) for act in acts if act.slot)
    spans = [(at, at + len(act.value), act.slot) for at, act in starts if at >= 0 and act.value]
    return delexicalise(response, spans)

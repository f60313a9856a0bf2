from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dialogue_engine.agents.own_tools import read_tools
from dialogue_engine.documents import read_text, read_yaml
from dialogue_engine.errors import InputError
from evaluation.catalog.models import Agent, LanguageModel
from evaluation.catalog.models.systems import STAGES
from evaluation.catalog.served import add_agent, add_pipeline
from portal.management.base import PortalCommand, positive


class Command(PortalCommand):
    help = "Make a system: a model as an agent, or a pipeline of checkpoints and models."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--name", required=True)
        add("--agent", metavar="MODEL", help="it has the pack's services as tools")
        add("--prompt", type=Path, metavar="FILE", help="the agent's own system prompt")
        tools = parser.add_mutually_exclusive_group()
        tools.add_argument("--no-tools", action="store_true")
        tools.add_argument("--tools", type=Path, metavar="FILE", help="its own, in YAML or JSON")
        add("--max-tool-calls", type=positive, metavar="N", help="in one turn (default: 12)")
        for stage in STAGES:
            add(f"--{stage}", metavar="X", help="a checkpoint or a model")

    def handle(self, *, name: str, **options: Any) -> None:
        parts = {stage: options[stage] for stage in STAGES if options[stage]}
        if options["agent"] and parts:
            raise InputError("an agent is a whole system, and needs no other part")
        if options["agent"]:
            add_agent(_agent(name, options))
        elif any(options[own] for own in ("prompt", "no_tools", "tools", "max_tool_calls")):
            raise InputError("a prompt and tools are for an agent; name its model with --agent")
        else:
            add_pipeline(name, parts)
        self.stdout.write(f"Added the system {name}")


def _agent(name: str, options: dict[str, Any]) -> Agent:
    agent = Agent(name=name, model=LanguageModel.named(options["agent"]))
    agent.prompt = read_text(options["prompt"]).strip() if options["prompt"] else ""
    agent.max_tool_calls = options["max_tool_calls"] or agent.max_tool_calls
    if path := options["tools"]:
        agent.tools = read_tools(read_yaml(path), path.name)
    elif options["no_tools"]:
        agent.tools = ()
    return agent

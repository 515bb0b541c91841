"""The public interface as lines of text: routes, MCP tools, commands, settings, CDK options and Python names."""

import inspect
import re
from importlib import import_module

import click

from backstory.cli.main import main
from backstory.settings import Settings
from infra.options import Options
from tests.support import mcp_calls
from tests.support.manual.pages import DOCS


class Interface:
    """What may be used, and what must be given."""

    def __init__(self, team):
        self.offered = {f"BACKSTORY_{name.upper()}" for name in Settings.model_fields}
        self.required = set()
        self._add_routes(team.get("/openapi.json"))
        for name, tool in mcp_calls.tools(team).items():
            self._add_input(tool["inputSchema"], f"mcp {name} request")
        self._add_input(Options.model_json_schema(), "cdk request")
        self._add_command(main, "backstory")
        for module, name in public_names():
            self._add_python_name(getattr(import_module(f"backstory.{module}"), name), f"python {module}:{name}")

    def _add_routes(self, document):
        definitions = document["components"]["schemas"]
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                route = f"{method} {path}"
                self.offered.add(route)
                for parameter in operation.get("parameters", ()):
                    self._add(f"{route} ?{parameter['name']}", parameter["required"])
                bodies = {"request": operation.get("requestBody", {}), "reply": operation["responses"]["200"]}
                for name, body in bodies.items():
                    schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                    self._add_schema(schema, f"{route} {name}", definitions, is_input=name == "request")

    def _add_input(self, schema, place):
        self._add_schema(schema, place, schema.get("$defs", {}), is_input=True)

    def _add_schema(self, schema, place, definitions, is_input, seen=()):
        if name := schema.get("$ref", "").rpartition("/")[2]:
            if name not in seen:
                self._add_schema(definitions[name], place, definitions, is_input, (*seen, name))
            return
        self.offered.update(f"{place}={each}" for each in [*schema.get("enum", ()), schema.get("type")] if each)
        if is_input:
            self.required.update(f"{place}.{name}" for name in schema.get("required", ()))
        for name, part in schema.get("properties", {}).items():
            self._add_schema(part, f"{place}.{name}", definitions, is_input, seen)
        items = [schema["items"]] if "items" in schema else []
        for part in (*schema.get("anyOf", ()), *schema.get("allOf", ()), *items):
            self._add_schema(part, place, definitions, is_input, seen)

    def _add_command(self, command, place):
        self.offered.add(place)
        for parameter in command.params:
            self._add(f"{place} {parameter.opts[0]}", parameter.required)
            self.offered.update(f"{place} {each}" for each in [*parameter.opts, *parameter.secondary_opts])
            if isinstance(parameter.type, click.Choice):
                self.offered.update(f"{place} {parameter.opts[0]}={each}" for each in parameter.type.choices)
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                self._add_command(command.get_command(context, name), f"{place} {name}")

    def _add_python_name(self, value, place):
        """Add a name, its arguments with their positions, and a class's own methods."""
        self.offered.add(place)
        if inspect.isclass(value):
            for name, member in vars(value).items():
                if inspect.isfunction(member) and not name.startswith("_"):
                    self._add_python_name(member, f"{place}.{name}")
        if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
            return
        for position, (name, parameter) in enumerate(inspect.signature(value).parameters.items()):
            if name.startswith("_") or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            self._add(f"{place} {name}", parameter.default is parameter.empty)
            if parameter.kind is not parameter.KEYWORD_ONLY:
                self.offered.add(f"{place} {name} at {position}")

    def _add(self, line, is_required):
        self.offered.add(line)
        if is_required:
            self.required.add(line)


def public_names():
    """Return the module and the name of all that docs/python.md calls public."""
    rows = re.findall(r"^\|[^|]*\| (`.+`) \| `([\w.]+)` \|$", (DOCS / "python.md").read_text(), re.MULTILINE)
    return [(module, name) for names, module in rows for name in re.findall(r"\w+", names)]

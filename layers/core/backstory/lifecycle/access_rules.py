"""Rules that make a source, a project or one item require attributes of its readers."""

from dataclasses import replace
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from backstory.db import Transaction
from backstory.domain import limits
from backstory.domain.errors import InvalidInput
from backstory.domain.sighting import Project
from backstory.graph import lookup
from backstory.inputs.fields import Name
from backstory.people import profiles
from backstory.sources.reader import Teams
from backstory.store import access_rules, locks, names, required_access
from backstory.store.access_rules import TeamRule
from backstory.store.required_access import Reach
from backstory.store.selection import ALL_STORED
from backstory.topics import assign

Attributes = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=limits.LABEL_CHARACTERS)]], Field(max_length=50)
]


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scope: Literal["source", "project", "item", "unknown-team"] = Field(
        description="`unknown-team` is for a Linear source's items whose team is not known to be public or private."
    )
    target: Name = Field(description="A source's id or provider; a project's name; an item's number, key or id.")
    attributes: Attributes = Field(description="A reader needs all of them. With none, it is open to the workspace.")


def apply(tx: Transaction, rule: Rule) -> int:
    """Store a rule and enforce it, and return how many items' access changed."""
    if rule.scope == "unknown-team":
        _require_linear_source(tx, rule.target.lower())
    locks.lock_all(tx)
    target = _stored_target(tx, rule)
    access_rules.put(tx, rule.scope, target, rule.attributes)
    return _enforce(tx, _reach(tx, rule, target))


def _reach(tx: Transaction, rule: Rule, stored_target: str) -> Reach:
    """Return the items that a rule can apply to."""
    match rule.scope:
        case "item":
            return Reach(items=[UUID(stored_target)])
        case "project":
            return Reach(projects=names.projects_called(tx, stored_target))
        case "source" | "unknown-team":
            return Reach(sources=[stored_target])


def _stored_target(tx: Transaction, rule: Rule) -> str:
    """Return the rule's target as rules are matched by it: an item's id, or else a name in lower case."""
    if rule.scope == "item":
        return str(lookup.named_exactly(tx, ALL_STORED, rule.target).id)
    if rule.scope == "project":
        return names.as_stored(tx, rule.target).lower()
    return rule.target.lower()


def _require_linear_source(tx: Transaction, target: str) -> None:
    """Refuse a target that would match nothing. The items of a source can outlive it."""
    statement = """
        select true from sources where workspace_id = %(workspace)s and provider = 'linear' and id = %(target)s
        union all
        select true from observations where workspace_id = %(workspace)s and source = 'linear' and via = %(target)s
        limit 1
    """
    if target != "linear" and not tx.value(statement, target=target):
        raise InvalidInput("must be the id of a Linear source, or `linear` for all of them", field="target")


def learn_teams(tx: Transaction, teams: Teams) -> int:
    """Store what Linear's API says of its teams, and return how many items' access changed.

    A team that was listed before and is missing now has turned private, and the token's user is not in it.
    """
    stored = {rule.target: rule for rule in access_rules.of_teams(tx, teams.organization)}
    wanted = {target: replace(rule, attributes=[rule.team_attribute]) for target, rule in stored.items()}
    for team in teams.listed:
        attributes = [] if team.is_public else [team.attribute]
        wanted[team.id] = TeamRule(team.id, attributes, teams.organization, team.attribute)
    if wanted == stored:
        return 0
    locks.lock_all(tx)
    access_rules.put_teams(tx, wanted.values())
    return _enforce(tx, Reach(sources=["linear"]))


def rename_project(tx: Transaction, project: Project) -> int:
    """Store a project's new name, and return how many items' access a rule for that name has changed."""
    if not names.rename_project(tx, project):
        return 0
    locks.lock_all(tx)
    return _enforce(tx, Reach(projects=[project.id]))


def restrict_channel(tx: Transaction, project_id: UUID, attribute: str) -> int:
    """Make a private Slack channel's items require its attribute, and return how many items' access changed."""
    statement = """
        select true from access_rules where workspace_id = %(workspace)s and scope = 'channel' and target = %(target)s
    """
    if tx.value(statement, target=str(project_id)):
        return 0
    locks.lock_all(tx)
    access_rules.put(tx, "channel", str(project_id), [attribute])
    return _enforce(tx, Reach(projects=[project_id]))


def _enforce(tx: Transaction, reach: Reach) -> int:
    """Bring the items in reach into line with the rules, and return how many changed. Call it under `lock_all`."""
    changed = required_access.apply_access_rules(tx, reach)
    assign.enqueue(tx, changed)
    profiles.mark_stale(tx, changed)
    return len(changed)


def listed(tx: Transaction) -> list[Rule]:
    """Return the rules that admins have made and that have an effect."""
    statement = """
        select scope, target, attributes from access_rules
        where workspace_id = %(workspace)s and scope not in ('team', 'channel')
            and (attributes <> '{}' or scope in ('item', 'unknown-team'))
        order by 1, 2
    """
    return tx.rows(Rule, statement)


def audience(tx: Transaction, *source_names: str) -> str:
    """Say who will see what a source sends. `source_names` are its id and its provider."""
    rules = [rule for rule in listed(tx) if rule.scope == "source" and rule.target in source_names]
    required = sorted({attribute for rule in rules for attribute in rule.attributes})
    who = "Everyone with a key to this workspace"
    if required:
        who = f"Admins, and keys with {' and '.join(required)},"
    if "linear" in source_names:
        return f"{who} will see what it sends from public teams. {_about_linear_teams(tx, source_names[0])}"
    return (
        f"{who} will see what it sends, also from private repositories, projects or services. "
        "Only an item that is itself marked as confidential starts restricted."
    )


def _about_linear_teams(tx: Transaction, source_id: str) -> str:
    """Say why some of a Linear source's items are restricted, and how to open them."""
    rules = {rule.target: rule for rule in listed(tx) if rule.scope == "unknown-team"}
    rule = rules.get(source_id) or rules.get("linear")
    if rule:
        needs = " and ".join(rule.attributes) or "nothing more"
        return f"A team known to be private needs team:KEY. By your rule, an unknown team needs {needs}."
    if tx.value("select true from feeds where workspace_id = %(workspace)s and source_id = %(id)s", id=source_id):
        return "A private team's items need team:KEY, and those of no team, such as an initiative's, team:unknown."
    return (
        "Linear's webhooks do not say which teams are public, so items are restricted until `backstory connect linear` "
        "has found out. If this webhook covers public teams only, open them with "
        f"`backstory access require unknown-team {source_id}`."
    )

"""Every name that an identity or a project has gone by.

Rows are written only when they would change, and in one order: a busy person or project is no hot row.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from backstory.db import Later, Transaction, as_json
from backstory.domain.sighting import Actor, Project, Sighting
from backstory.store.selection import Selection
from backstory.text.redact import redact_name
from backstory.text.tokenize import fold

_LONGEST_NAME = 300  # keeps a name within what a B-tree entry can hold


class _ProjectName(NamedTuple):
    project_id: UUID
    name: str


class _WrittenName(NamedTuple):
    identity_id: UUID
    is_new: bool


def add(tx: Transaction, dated: Sequence[tuple[Sighting, datetime]]) -> set[UUID]:
    """Store every actor of the dated sightings, and return the identities that got a new name."""
    first_seen: dict[Actor, datetime] = {}
    for sighting, as_of in dated:
        for actor in sighting.actors():
            first_seen[actor] = min(as_of, first_seen.get(actor, as_of))
    return add_identities(tx, first_seen)


def add_projects(tx: Transaction, sightings: Sequence[Sighting]) -> bool:
    """Store the projects' names, and return whether one was renamed to a name that has an access rule."""
    return _add_projects(tx, {sighting.project for sighting in sightings if sighting.project})


def rename_project(tx: Transaction, project: Project) -> bool:
    """Store a project's present name if it has had any, and return whether that name has an access rule."""
    statement = "select true from project_names where workspace_id = %(workspace)s and project_id = %(id)s limit 1"
    return bool(tx.value(statement, id=project.id)) and _add_projects(tx, {project})


def _add_projects(tx: Transaction, projects: set[Project]) -> bool:
    """Store names as `add_projects` does."""
    if not projects:
        return False
    statement = """
        with written as (
            insert into project_names as p (workspace_id, project_id, name, named_at)
            select %(workspace)s, id, name, max(at)
            from jsonb_to_recordset(%(rows)s) as seen (id uuid, name text, at timestamptz)
            where not exists (
                select from project_names
                where workspace_id = %(workspace)s and project_id = seen.id and name = seen.name and named_at >= seen.at
            )
            group by id, name order by id, name
            on conflict (workspace_id, project_id, name) do update
            set named_at = greatest(p.named_at, excluded.named_at)
            returning project_id, name, xmax = 0 as is_new
        )
        select exists (
            select from written join access_rules on workspace_id = %(workspace)s and scope = 'project'
                and target in (lower(name), lower(split_part(name, '/', -1)))
            where is_new and exists (
                select from project_names where workspace_id = %(workspace)s and project_id = written.project_id
            )
        )
    """
    rows = [{"id": each.id, "name": each.name[:_LONGEST_NAME], "at": each.named_at} for each in projects]
    return bool(tx.value(statement, rows=as_json(rows)))


def projects(tx: Transaction, selection: Selection, *, whole_names: bool = False) -> dict[str, list[UUID]]:
    """Return the ids of the projects that the reader sees anything of, by each name that they have had, case-folded.

    Unless `whole_names`, a name such as acme/api is also given without its owner.
    """
    return projects_later(tx, selection, whole_names=whole_names)()


def projects_later(
    tx: Transaction, selection: Selection, *, whole_names: bool = False, within: str | None = None
) -> Later[dict[str, list[UUID]]]:
    """Queue `projects` inside `Transaction.together`.

    Each project costs a look-up. Given a folded text, those that are plainly not named `within` it are left out.
    """
    statement = """
        select project_id, name from project_names p where workspace_id = %(workspace)s and (
            %(within)s::text is null or octet_length(name) > length(name)  -- only ASCII is folded by `lower`
            or position(lower(split_part(name, '/', -1) collate "C") in %(within)s) > 0
        ) and (
            -- Only the index of projects gives this order. Given an equality, Postgres may scan the workspace instead.
            select true from observations o where o.project_id between p.project_id and p.project_id and {readable}
            order by o.project_id, o.occurred_at limit 1
        )
    """
    rows = selection.rows_later(tx, _ProjectName, statement, within=within)
    return lambda: _by_spelling(rows(), whole_names=whole_names)


def _by_spelling(named: Sequence[_ProjectName], *, whole_names: bool) -> dict[str, list[UUID]]:
    found: dict[str, list[UUID]] = defaultdict(list)
    for project in named:
        spellings = {fold(project.name)}
        if not whole_names:
            spellings.add(fold(project.name.rpartition("/")[2]))
        for spelling in spellings:
            found[spelling].append(project.project_id)
    return dict(found)


def projects_called(tx: Transaction, target: str) -> list[UUID]:
    """Return the projects that a rule for this name, in lower case, applies to."""
    statement = """
        select distinct project_id from project_names
        where workspace_id = %(workspace)s and %(target)s in (lower(name), lower(split_part(name, '/', -1)))
    """
    return tx.column(statement, target=target)


def as_stored(tx: Transaction, project: str) -> str:
    """Return a project's name as it is stored: redacted, unless it was stored before the rules knew its credential."""
    redacted = redact_name(project)
    statement = """
        select true from project_names
        where workspace_id = %(workspace)s and lower(%(name)s) in (lower(name), lower(split_part(name, '/', -1)))
        limit 1
    """
    if redacted == project or tx.value(statement, name=project):
        return project
    return redacted


def add_identities(tx: Transaction, first_seen: dict[Actor, datetime]) -> set[UUID]:
    """Store the actors with their names, and return the identities that got a new name."""
    tx.run(
        """
        insert into identities (workspace_id, id, provider, handle, is_bot)
        select %(workspace)s, id, provider, handle, bool_or(is_bot)
        from jsonb_to_recordset(%(rows)s) as seen (id uuid, provider text, handle text, is_bot boolean)
        where not exists (
            select from identities where workspace_id = %(workspace)s and id = seen.id and is_bot >= seen.is_bot
        )
        group by id, provider, handle order by id
        on conflict (id, workspace_id) do update set is_bot = identities.is_bot or excluded.is_bot
        """,
        rows=as_json([vars(actor) | {"id": actor.id} for actor in first_seen]),
    )
    rows = [row for actor, at in first_seen.items() for row in _name_rows(actor, at)]
    written = tx.rows(
        _WrittenName,
        """
        insert into identity_names as n (workspace_id, identity_id, kind, value, folded, first_seen)
        select %(workspace)s, id, kind, value, folded, min(at)
        from jsonb_to_recordset(%(rows)s) as seen (id uuid, kind text, value text, folded text, at timestamptz)
        where not exists (
            select from identity_names
            where workspace_id = %(workspace)s and identity_id = seen.id and kind = seen.kind and value = seen.value
                and first_seen <= seen.at
        )
        group by id, kind, value, folded order by id, kind, value
        on conflict (identity_id, kind, value, workspace_id) do update
        set first_seen = least(n.first_seen, excluded.first_seen)
        returning identity_id, xmax = 0 as is_new
        """,
        rows=as_json(rows),
    )
    return {row.identity_id for row in written if row.is_new}


def _name_rows(actor: Actor, at: datetime) -> Iterator[dict[str, object]]:
    """Yield a row for each of the name, login and address that the actor has."""
    for kind, value in (("name", actor.name), ("login", actor.login), ("email", actor.email)):
        if value:
            kept = value[:_LONGEST_NAME]
            folded = fold(kept)[:_LONGEST_NAME]  # folding can lengthen it
            yield {"id": actor.id, "kind": kind, "value": kept, "folded": folded, "at": at}

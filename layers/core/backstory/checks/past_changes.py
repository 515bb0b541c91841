"""The latest changes to a patch's files: commits, merged pull requests, and review comments on their lines."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID
from weakref import WeakKeyDictionary

from backstory.checks.findings import Check
from backstory.db import compose
from backstory.history.code import renames
from backstory.history.commit_sql import HASH, IS_OWN_WORK
from backstory.people import sweeps

_MOST_FILES = 12
_LATEST_OF_A_FILE = 40
_TOUCHES_OF_A_HOT_FILE = 500
_LATEST_OF_THE_REPOSITORY = 3000

# Where nothing says what became of a pull request, it is taken to have landed.
IS_LANDED_CHANGE = compose(
    "({is_own_work} or o.kind = 'pull_request' and coalesce(o.status, 'merged') = 'merged')", is_own_work=IS_OWN_WORK
)
# This leaves the reader's access to the statement around it, so that it is read from an index, however little they see.
LATEST_CHANGES = """(
    select * from observations o
    where o.workspace_id = %(workspace)s and o.visible and o.kind in ('commit', 'pull_request')
        and (%(projects)s::uuid[] is null or o.project_id = any(%(projects)s))
    order by o.occurred_at desc limit %(of_repository)s
)"""
# `touches` has no dates, so sorting a file's changes reads each of them. A hot file has too many for that, and is
# sought only among the repository's latest changes.
_CHANGES = compose(
    """
    with latest as materialized (
        select o.id from {latest_changes} o
    ), wanted as materialized (
        select *, exists (
            select from touches t where t.workspace_id = %(workspace)s and t.path = given.path collate "C"
            offset %(hot)s
        ) as is_hot
        from unnest(%(wanted)s::text[], %(ends)s::timestamptz[]) given (path, until)
    )
    select wanted.path, o.id, o.kind, o.thread_id, {hash} as hash, o.occurred_at as at, v.title, v.files, coalesce((
        select is_bot from who where workspace_id = %(workspace)s and identity_id = o.author_id limit 1
    ), false) as by_bot
    from wanted, lateral (
        select o.* from touches t, lateral (
            select o.id, o.kind, o.thread_id, o.reference, o.source_id, o.occurred_at, o.author_id, o.version_id
            from observations o
            where o.id = t.observation_id and o.version_id = t.version_id and {selected}
                and ({is_landed_change} or o.kind in ('comment', 'review'))
            limit 1
        ) o
        where t.workspace_id = %(workspace)s and t.path = wanted.path collate "C"
            and (not wanted.is_hot or t.observation_id in (select id from latest))
            and o.occurred_at < coalesce(wanted.until, 'infinity')
            and o.id <> all(%(own)s) and o.thread_id <> all(%(own)s)
        order by o.occurred_at desc, o.id limit %(of_file)s
    ) o, lateral (select title, files[:%(most_paths)s] from versions where id = o.version_id limit 1) v (title, files)
    """,
    hash=HASH,
    latest_changes=LATEST_CHANGES,
    is_landed_change=IS_LANDED_CHANGE,
)
_MOST_PATHS_READ = 250  # enough to tell how wide a sweep is


@dataclass(frozen=True)
class PastChange:
    """An item that touched a file."""

    path: str  # as the file was called then
    id: UUID
    kind: str
    thread_id: UUID
    hash: str
    at: datetime
    title: str
    files: list[str]
    by_bot: bool

    @property
    def focus(self) -> float:
        """Return 1 for a person's focused change, and less for a sweep or a bot's."""
        return sweeps.weight(self.title, len(self.files), frozenset(), by_bot=self.by_bot)


# Several detectors ask for the same changes. An entry goes when its check does.
_already_read: WeakKeyDictionary[Check, dict[str, list[PastChange]]] = WeakKeyDictionary()


def by_file(check: Check) -> dict[str, list[PastChange]]:
    """Return the latest changes, newest first, by the file's path in the patch. Only its most changed files count."""
    if check not in _already_read:
        _already_read[check] = _read(check)
    return _already_read[check]


def _read(check: Check) -> dict[str, list[PastChange]]:
    existing = [file for file in check.patch if file.change != "added"]
    existing.sort(key=lambda file: -len(file.added) - len(file.removed))
    path_in_patch = {file.old_path or file.path: file.path for file in existing[:_MOST_FILES]}
    if not path_in_patch:
        return {}
    ends: dict[str, datetime | None] = dict.fromkeys(path_in_patch)
    for rename in renames.leading_to(check.tx, check.own_history, list(path_in_patch)):
        if rename.old_path and rename.old_path not in path_in_patch:
            path_in_patch[rename.old_path] = path_in_patch[rename.path]
            ends[rename.old_path] = rename.at
    changes = check.own_history.rows(
        check.tx,
        PastChange,
        _CHANGES,
        wanted=list(ends),
        ends=list(ends.values()),
        own=list(check.own_items),
        hot=_TOUCHES_OF_A_HOT_FILE,
        of_file=_LATEST_OF_A_FILE,
        of_repository=_LATEST_OF_THE_REPOSITORY,
        most_paths=_MOST_PATHS_READ,
    )
    found = defaultdict(list)
    for change in sorted(changes, key=lambda change: change.at, reverse=True):
        found[path_in_patch[change.path]].append(change)
    return dict(found)

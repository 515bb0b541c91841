"""Makes a large workspace by copying enriched ones, in minutes where importing and embedding would take hours.

Each copy of a history is another project, some weeks later, with the same numbers for its issues and pull requests.
A fifth of its words are replaced, and the real code indexes that text. Its vectors are not embedded: each is a real
one, mixed with half as much of another. The rest of what enrichment made is copied as it is.

The workspace is named "grown SIZE". This changes the database for good, so give it a copy of the data folder.
"""

import argparse
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from backstory.db import Transaction, compose
from backstory.db.connection import SEARCH_PATH, Connection
from backstory.index import keywords, upkeep, vectors
from backstory.index.stored_text import StoredText
from backstory.local.home import Home
from backstory.local.postgres import LocalPostgres, installed_programs
from backstory.local.services import LocalServices
from backstory.models import embedder_for
from backstory.settings import Settings
from benchmarks import corpus
from benchmarks.deployment import deployment, workspace

_COPIES_BETWEEN_COMPACTIONS = 8

# A thread is in every copy up to the last, and in that one if its share is small enough to fit.
_ORIGINALS = """
    create temporary table originals as
    select workspace_id, id, (abs(hashtext(thread_id::text)::bigint) %% 1000) / 1000.0 as share
    from observations where workspace_id = any(%(sources)s)
"""
_ORIGINAL_VECTORS = """
    create temporary table original_vectors as
    select row_number() over () - 1 as number, o.share, e.*
    from embeddings e join originals o on o.workspace_id = e.workspace_id and o.id = e.observation_id
"""
_ORIGINAL_VERSIONS = """
    select o.share::float8, v.id, v.kind, v.reference, v.title, v.body, v.files
    from versions v join originals o on o.workspace_id = v.workspace_id and o.id = v.observation_id order by v.id
"""
_OF_COPIED_ITEMS = """
    {table} t join originals o on o.workspace_id = t.workspace_id and o.id = t.{item}
        and %(copy)s + o.share < %(copies)s
"""
_WITH_NEW_TEXTS = """
    versions t join unnest(%(ids)b::bigint[], %(titles)b::text[], %(bodies)b::text[]) new (id, title, body)
        on new.id = t.id
"""
_WITH_ANOTHER_VECTOR = """
    original_vectors t join original_vectors other on other.number = abs(hashint8(t.number + %(shift)s)::bigint)
        %% (select count(*) from original_vectors)
    where %(copy)s + t.share < %(copies)s
"""
_WHOLE_TABLE = "{table} t where t.workspace_id = any(%(sources)s)"
_SPARE_INDEXES = """
    select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition from pg_index
    where indrelid = any(%(tables)s::regclass[]) and not indisunique
"""

# How a column changes in a copy. `{0}` is its name.
_ID = "md5(t.{0}::text || %(copy)s)::uuid"
_VERSION = "t.{0} + %(shift)s"
_LATER = "t.{0} + %(copy)s * interval '1 week'"
_RENAMED = "case when %(copy)s = 0 or t.{0} = '' then t.{0} else t.{0} || '-' || %(copy)s end"
_HANDLE = f"case when t.handle like '#%%' then t.handle else {_RENAMED} end"
_SCOPE = f"case when t.handle like '#%%' then {_RENAMED} else t.scope end"
_CITATION = {"handle": _HANDLE, "scope": _SCOPE}

# By table: the column that names the item, and how the other columns change.
_OF_ITEMS = {
    "observations": (
        "id",
        dict.fromkeys(("thread_id", "parent_id", "project_id", "own_project_id"), _ID)
        | {"version_id": _VERSION, "occurred_at": _LATER, "source_id": _RENAMED},
    ),
    "activity": ("observation_id", {"at": _LATER}),
    "transitions": ("observation_id", {"at": _LATER}),
    "touches": ("observation_id", {"version_id": _VERSION}),
    "mentions": ("observation_id", {"version_id": _VERSION}),
    "assessments": ("observation_id", {}),
    "handles": ("observation_id", _CITATION),
    "links": ("source_id", _CITATION | {"target_id": _ID}),
    "topic_members": ("thread_id", {"topic_id": _ID, "at": _LATER}),
}
_OF_PROJECTS = {
    "project_names": {"project_id": _ID, "name": _RENAMED},
    "topics": {
        "id": _ID,
        "changed": "false",  # or a server would first spend a long time on their summaries
        "opened_at": _LATER,
        "last_at": _LATER,
        "label_inputs": "array(select md5(input::text || %(copy)s)::uuid from unnest(t.label_inputs) input)",
        "summary_inputs": "array(select md5(input::text || %(copy)s)::uuid from unnest(t.summary_inputs) input)",
    },
}
_OF_PEOPLE = ("identities", "identity_names", "persons")  # the same people work on every copy
_VERSIONS = {"id": _VERSION, "observation_id": _ID, "title": "new.title", "body": "new.body"}
_VECTORS = {
    "space_id": "%(space)s",
    "observation_id": _ID,
    "version_id": _VERSION,
    "embedding": """
        case when %(copy)s = 0 then t.embedding else l2_normalize(t.embedding + t.embedding + other.embedding) end
    """,
}


@dataclass(frozen=True)
class Grower:
    """Copies the source workspaces into a new one. It writes as the tables' owner, who sees every workspace."""

    owner: Transaction
    services: LocalServices
    sources: Sequence[int]

    def grow(self, size: int) -> None:
        """Fill the workspace with about `size` items, and index them."""
        self.owner.run(_ORIGINALS, sources=self.sources)
        copies = size / self.owner.value("select count(*) from originals")
        space = self._new_space()
        self.owner.run(_ORIGINAL_VECTORS)
        versions = self.owner.all(_ORIGINAL_VERSIONS)
        for table in _OF_PEOPLE:
            self._insert(table, {}, compose(_WHOLE_TABLE, table=table), ending="on conflict do nothing")
        with self._without_spare_indexes():
            for copy in range(math.ceil(copies)):
                values = {"copy": copy, "copies": copies, "shift": self._reserve_ids(versions), "space": space.id}
                self._copy_rows(values)
                self._copy_texts(versions, values)
                print(f"Copy {copy + 1} of {math.ceil(copies)}", flush=True)
        self._build_graph(space)
        upkeep.tidy(self.services.db, self.owner.workspace_id, busy=False)
        self.owner.run("vacuum analyze")

    def _new_space(self) -> vectors.Space:
        """Create a space like that of the first source."""
        model = vectors.spaces(self.services.db.statements(self.sources[0]))[0]
        with self.services.db.transaction(self.owner.workspace_id) as tx:
            return vectors.create_space(tx, model.spec, model.width, serving=True)

    def _reserve_ids(self, versions: Sequence[Any]) -> int:
        """Take a run of version ids for one copy, and return how far it lies beyond the originals' ids."""
        statement = "select setval(name, nextval(name) + %(span)s) from pg_get_serial_sequence('versions', 'id') name"
        last: int = self.owner.value(statement, span=versions[-1].id - versions[0].id)
        return last - int(versions[-1].id)

    def _copy_rows(self, values: Mapping[str, Any]) -> None:
        """Make one copy of everything but the texts."""
        for table, (item, changes) in _OF_ITEMS.items():
            self._insert(table, {item: _ID} | changes, compose(_OF_COPIED_ITEMS, table=table, item=item), **values)
        for table, changes in _OF_PROJECTS.items():
            self._insert(table, changes, compose(_WHOLE_TABLE, table=table), **values)
        self._insert("embeddings", _VECTORS, _WITH_ANOTHER_VECTOR, **values)

    def _copy_texts(self, versions: Sequence[Any], values: Mapping[str, Any]) -> None:
        """Make one copy of the texts, with other words in them, and add it to the keyword index."""
        copy = values["copy"]
        varied = corpus.varying([each.title for each in versions], random.Random(copy)) if copy else str
        texts = {
            each.id: StoredText.of(each._asdict() | {"title": varied(each.title), "body": varied(each.body)})
            for each in versions
            if copy + each.share < values["copies"]
        }
        titles = [each.text.title for each in texts.values()]
        bodies = [each.text.body for each in texts.values()]
        self._insert("versions", _VERSIONS, _WITH_NEW_TEXTS, ids=list(texts), titles=titles, bodies=bodies, **values)
        keywords.add(self.owner, {id_ + values["shift"]: text for id_, text in texts.items()})
        if (copy + 1) % _COPIES_BETWEEN_COMPACTIONS == 0:
            keywords.compact(self.owner, when_above=0)

    def _insert(self, table: str, changes: Mapping[str, str], source: str, ending: str = "", **values: object) -> None:
        """Insert the rows `t` of `source` into the new workspace, with some of their columns changed."""
        changes = {"workspace_id": "%(workspace)s", **changes}
        names = self.owner.column(
            "select attname from pg_attribute where attrelid = %(table)s::regclass and attnum > 0"
            " and not attisdropped and attgenerated = ''",
            table=table,
        )
        statement = compose(
            "insert into {table} ({names}) overriding system value select {columns} from {source} {ending}",
            table=table,
            names=", ".join(names),
            columns=", ".join(changes.get(name, "t.{0}").format(name) for name in names),
            source=source,
            ending=ending,
        )
        self.owner.run(statement, sources=self.sources, **values)

    @contextmanager
    def _without_spare_indexes(self) -> Iterator[None]:
        """Drop the indexes that no constraint needs, and make them again after the block, which is quicker."""
        needed_for_copying = ("links", "touches")  # they have no key by which to find the originals
        tables = [table for table in _OF_ITEMS if table not in needed_for_copying]
        indexes = self.owner.all(_SPARE_INDEXES, tables=tables)
        for index in indexes:
            self.owner.run(compose("drop index {name}", name=index.name))
        yield
        for index in indexes:
            self.owner.run(index.definition.replace("%", "%%"))

    def _build_graph(self, space: vectors.Space) -> None:
        """Build the graph that `index_space` would, with enough memory to hold it."""
        statement = """
            create index on embeddings_{id} using hnsw ((embedding::halfvec({width})) halfvec_ip_ops) where is_current
        """
        self.owner.run(compose(statement, id=str(space.id), width=str(space.width)))
        self.owner.run("update spaces set indexed = true where id = %(id)s", id=space.id)


@contextmanager
def as_owner(home: Path) -> Iterator[Connection]:
    """Yield a connection of the role that owns the tables."""
    postgres = LocalPostgres(Home.at(home), installed_programs(None))
    settings = {"search_path": SEARCH_PATH, "maintenance_work_mem": "6GB", "synchronous_commit": "off", "jit": "off"}
    settings |= {"max_parallel_maintenance_workers": "0", "work_mem": "256MB", "temp_buffers": "256MB"}
    try:
        with postgres.connect() as connection:
            connection.autocommit = True
            for name, value in settings.items():
                connection.execute("select set_config(%s, %s, false)", [name, value])
            yield connection
    finally:
        postgres.leave()


def main() -> None:
    """Grow the workspace that the arguments describe."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="the names of enriched workspaces")
    parser.add_argument("--home", type=Path, required=True, help="the data folder that holds them")
    parser.add_argument("--size", type=int, required=True)
    arguments = parser.parse_args()
    with deployment(arguments.home, embedder_for(Settings())) as services, as_owner(arguments.home) as connection:
        sources = [workspace(services, name)[0].workspace_id for name in arguments.sources]
        target, _ = workspace(services, f"grown {arguments.size}")
        Grower(Transaction(connection, target.workspace_id), services, sources).grow(arguments.size)


if __name__ == "__main__":
    main()

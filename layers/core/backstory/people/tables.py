"""The tables that this package owns, and how their rows are forgotten, exported and redacted."""

from backstory.db.tables import (
    ALL_ROWS,
    DERIVED,
    NO_ITEM,
    NO_PROJECT,
    NO_TEXT,
    ROWS_OF_THE_IDENTITIES,
    TRANSIENT,
    Delete,
    DoneBy,
    Shared,
    Table,
)

_MADE_FROM_THE_ITEMS = Delete("inputs && %(ids)s")

TABLES = (
    Table(
        "rulings",
        holds="People's overrides of the grouping: two identities are the same or different, or one is a bot or human.",
        with_item=NO_ITEM,
        with_person=Delete("one = any(%(ids)s) or other = any(%(ids)s)"),
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=Shared(position=5, key="one", left_out_by=("one", "other")),
        redact=NO_TEXT,
    ),
    Table(
        "identity_traits",
        holds="Hashes of the addresses, logins and spellings by which an identity can be linked to another.",
        with_item=NO_ITEM,
        with_person=ROWS_OF_THE_IDENTITIES,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=DERIVED,
        redact=DoneBy("backstory.people.identity:regroup"),
    ),
    Table(
        "ungrouped_identities",
        holds="The identities that have changed since they were last grouped into people.",
        with_item=NO_ITEM,
        with_person=ROWS_OF_THE_IDENTITIES,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=DERIVED,
        redact=NO_TEXT,
    ),
    Table(
        "profiles",
        holds="What each person works on and with whom, and the items that this was made from.",
        with_item=_MADE_FROM_THE_ITEMS,
        # Others' profiles name the person as a collaborator. Each is made again when it is next read.
        with_person=ALL_ROWS,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=DERIVED,
        redact=_MADE_FROM_THE_ITEMS,
    ),
    Table(
        "link_codes",
        holds="Hashes of the short-lived codes by which people confirm another identity of theirs.",
        with_item=NO_ITEM,
        with_person=ROWS_OF_THE_IDENTITIES,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=TRANSIENT,
        redact=NO_TEXT,
    ),
)

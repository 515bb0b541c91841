"""The tables that this package owns, and how their rows are forgotten, exported and redacted."""

from backstory.db.tables import (
    ALL_ROWS,
    NO_ITEM,
    NO_PERSON,
    NO_PROJECT,
    NO_TEXT,
    NO_WORKSPACE,
    ROWS_OF_THE_ITEMS,
    TRANSIENT,
    Columns,
    Delete,
    DoneBy,
    Keep,
    Table,
)

_SUBJECT = Keep("A task that forgets has the id as its subject, and its progress can still be read.")
_OF_THE_SUBJECTS = Delete("subject = any(%(ids)s)")

TABLES = (
    Table(
        "work",
        holds="The items that wait to be enriched, with their leases and failures.",
        with_item=ROWS_OF_THE_ITEMS,
        with_person=NO_PERSON,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=TRANSIENT,
        redact=Columns(key="observation_id", texts=("failure",)),
    ),
    Table(
        "turns",
        holds="When each workspace's enrichment was last served, and whether it is paused.",
        with_item=NO_ITEM,
        with_person=NO_PERSON,
        with_project=NO_PROJECT,
        with_workspace=Keep("It holds only the workspace's place in the queue."),
        export=TRANSIENT,
        redact=Columns(key="workspace_id", texts=("pause_reason",)),
    ),
    Table(
        "job_cursors",
        holds="The workspace that each timed job last served, so that its next run starts with another.",
        with_item=NO_ITEM,
        with_person=NO_PERSON,
        with_project=NO_PROJECT,
        with_workspace=NO_WORKSPACE,
        export=NO_WORKSPACE,
        redact=NO_TEXT,
    ),
    Table(
        "tasks",
        holds="Work that outlasts a request, with its state and progress.",
        with_item=NO_ITEM,
        with_person=_SUBJECT,
        with_project=_SUBJECT,
        with_workspace=DoneBy("backstory.work.erasure:drop_tasks_except"),
        export=TRANSIENT,
        redact=Columns(key="id", texts=("progress",)),
    ),
    Table(
        "pending_work",
        holds="The interpretations, comparisons, profile refreshes, topic assignments and link checks that wait.",
        with_item=_OF_THE_SUBJECTS,
        with_person=_OF_THE_SUBJECTS,
        with_project=NO_PROJECT,
        with_workspace=ALL_ROWS,
        export=TRANSIENT,
        redact=Delete("kind = 'interpretation' and subject = any(%(ids)s) and variant = any(%(versions)s)"),
    ),
)

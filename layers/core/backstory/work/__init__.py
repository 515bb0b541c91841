"""Deferred work. Which module holds a piece of it depends on who waits for it.

- `pending` is the queue for anything derived that may come later: interpretations, comparisons, profiles and topics.
  An entry is a kind and a subject. New deferred work belongs here, as one more `WorkKind`.
- `enrichment_queue` holds the items that are recorded and not yet enriched. It drives the pipeline: its batches are
  leased across processes, workspaces are served fairly, and an item can fail for good. Every search and the status
  count its rows, so it has a table to itself, which a backlog of other work cannot slow.
- `tasks` are the long jobs that a user starts and watches, such as a backfill. Each keeps its state between steps.

`each_workspace` runs a timed job in the workspaces that have something due.
"""

"""Withdrawing the fixes that an earlier release read into a text, and that today's rules do not.

Only those links are changed. Extracting all of an item's links anew would lose which key's access they were held to.
"""

from backstory.db import Transaction, as_json
from backstory.graph.link_extraction import stated_by
from backstory.work import pending
from backstory.work.pending import WorkKind

_AT_ONCE = 500
_WITHDRAW = """
    with withdrawn as (
        delete from links l
        where workspace_id = %(workspace)s and source_id = any(%(ids)s)
            and type in ('fixes', 'fixed_by') and handle is not null
            and (source_id, type, handle) not in (
                select * from jsonb_to_recordset(%(stated)s) as (id uuid, type text, handle text)
            )
        returning source_id, handle, scope, clearance
    )
    insert into links (workspace_id, source_id, type, handle, scope, clearance)
    select distinct %(workspace)s, source_id, 'references', handle, scope, clearance from withdrawn w
    where not exists (
        select from links l
        where l.workspace_id = %(workspace)s and l.source_id = w.source_id
            and l.type = 'references' and l.handle = w.handle and l.scope = w.scope
    )
"""


def withdraw_next(tx: Transaction) -> bool:
    """Read the next few waiting items again, and make a mention of each false fix. Return False if none was waiting."""
    ids = [entry.subject for entry in pending.take(tx, WorkKind.FIX_LINKS, _AT_ONCE)]
    if not ids:
        return False
    tx.run(_WITHDRAW, ids=ids, stated=as_json(stated_by(tx, ids)))
    return True

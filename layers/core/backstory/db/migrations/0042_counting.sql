-- Indexes for exact questions about a large workspace.

-- One person's items, without reading everyone's.
create index on observations (author_id, kind, occurred_at);

-- A thread's reviews, without reading its other replies.
drop index observations_thread_id_idx;
create index on observations (thread_id, kind);

-- An answer about states says how many items have none, which is usually no item at all.
create index on observations (workspace_id, kind)
    where status is null and kind not in ('commit', 'comment', 'review', 'message');

create index on transitions (workspace_id, observation_id, at) where type = 'status' and value = 'merged';

-- Finding the workspaces that have something due, without visiting the others.
--
-- The answers come from the queues' own indexes, so recording writes nothing more. The functions run as the owner to
-- look across workspaces, and tell only ids and times. Where a workspace may have many rows, the query is recursive:
-- each round jumps to the next workspace in the index. Sequential scans are off, since a queue that was empty when it
-- was last analysed may be long now.

-- The first item of each workspace's enrichment queue, at each priority.
create function work_heads() returns table (workspace_id int, priority smallint, due_at timestamptz)
language sql stable security definer set search_path from current set enable_seqscan = off as $$
    with recursive heads as (
        (select workspace_id, priority, due_at from work where failure is null order by 1, 2, 3 limit 1)
        union all
        select following.* from heads, lateral (
            select workspace_id, priority, due_at from work
            where failure is null and (workspace_id, priority) > (heads.workspace_id, heads.priority)
            order by 1, 2, 3 limit 1
        ) following
    )
    select * from heads
$$;

create or replace function next_turn(moment timestamptz) returns table (workspace_id int, ready_at timestamptz)
language sql stable security definer set search_path from current as $$
    select head.workspace_id, greatest(head.due_at, t.paused_until, moment)
    from work_heads() head
    left join lateral (select * from turns where turns.workspace_id = head.workspace_id limit 1) t on true
    order by 2, head.priority, t.served_at nulls first, 1
    limit 1
$$;

create function workspaces_with_pending_work(wanted text) returns setof int
language sql stable security definer set search_path from current set enable_seqscan = off as $$
    with recursive busy (id) as (
        select min(workspace_id) from pending_work
        union all
        select (select min(workspace_id) from pending_work where workspace_id > busy.id) from busy where id is not null
    )
    select id from busy
    where (select true from pending_work where workspace_id = busy.id and kind = wanted limit 1)
$$;

create function workspaces_with_changed_topics() returns setof int
language sql stable security definer set search_path from current set enable_seqscan = off as $$
    with recursive busy (id) as (
        select min(workspace_id) from topics where changed
        union all
        select (select min(workspace_id) from topics where changed and workspace_id > busy.id)
        from busy where id is not null
    )
    select id from busy where id is not null
$$;

create function workspaces_with_trash() returns setof int
language sql stable security definer set search_path from current set enable_seqscan = off as $$
    with recursive busy (id) as (
        select min(workspace_id) from observations where deleted
        union all
        select (select min(workspace_id) from observations where deleted and workspace_id > busy.id)
        from busy where id is not null
    )
    select id from busy where id is not null
$$;

-- For a log whose rows go by their age. The planner chooses between reading a small log and probing a large one.
create function workspaces_with_rows_before(log regclass, time_column name, oldest timestamptz) returns setof int
language plpgsql stable security definer set search_path from current as $$
begin
    return query execute format(
        'select id from workspaces w where exists (select from %s where workspace_id = w.id and %I < $1)',
        log, time_column
    ) using oldest;
end $$;

create function task_leases_due() returns table (workspace_id int, due_at timestamptz)
language sql stable security definer set search_path from current as $$
    select workspace_id, min(held_until) from tasks where status = 'running' group by 1
$$;

create function digests_due() returns table (workspace_id int, due_at timestamptz)
language sql stable security definer set search_path from current as $$
    select workspace_id, min(next_at) from digest_schedules group by 1
$$;
create index on digest_schedules (workspace_id, next_at);

create function pull_checks_due() returns table (workspace_id int, due_at timestamptz)
language sql stable security definer set search_path from current as $$
    select workspace_id, min(greatest(due_at, leased_until)) from pull_checks where due_at is not null group by 1
$$;

-- When each source that has only a webhook last sent one, if that was after `since`.
create function last_webhooks(since timestamptz) returns table (workspace_id int, received_at timestamptz)
language sql stable security definer set search_path from current as $$
    select s.workspace_id, latest.received_at from sources s, lateral (
        select received_at from deliveries where source_id = s.id and received_at > since order by 1 desc limit 1
    ) latest
    where not exists (select from feeds where source_id = s.id)
$$;

-- The workspace that each timed job last began on. Its next run starts after that one.
create table job_cursors (job text primary key, last_served int not null);

-- This runs after each batch, so it must not look at every other workspace's partition of `embeddings`.
create or replace function analyze_grown_tables() returns void
language plpgsql security definer set search_path from current as $$
declare
    grown regclass;
begin
    for grown in
        with own as materialized (
            select oid, relpages from pg_class
            where relnamespace = 'backstory'::regnamespace and relkind = 'r' and (
                not relispartition or relname = any(array(
                    select ('embeddings_' || id)::name from spaces
                    where workspace_id = nullif(current_setting('backstory.workspace', true), '')::int
                ))
            )
        )
        select oid from own where pg_relation_size(oid) / 8192 > 20 + 2 * relpages
    loop
        execute format('analyze (skip_locked) %s', grown);
    end loop;
end $$;

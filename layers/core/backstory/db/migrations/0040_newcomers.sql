-- A new workspace beside larger ones does not double any table, so `analyze_grown_tables` passes it by. The planner
-- goes on taking it for empty, and finds each of its items by reading all of them. An import then takes quadratic time.
create function analyze_for_newcomer() returns void
language plpgsql security definer set search_path from current as $$
declare
    workspace int := current_setting('backstory.workspace')::int;
    changed regclass;
    plan json;
begin
    if (select coalesce(sum(items), 0) from item_counts where workspace_id = workspace) < 200 then
        return;
    end if;
    -- The workspace may truly have few rows in a table. So a table is analysed again only after some time, and after
    -- enough changes for a sample to meet.
    for changed in
        select c.oid from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attname = 'workspace_id'
        where c.relnamespace = 'backstory'::regnamespace and c.relkind = 'r' and not c.relispartition
            and pg_stat_get_mod_since_analyze(c.oid) >= greatest(100, c.reltuples / 5000)
            and coalesce(pg_stat_get_last_analyze_time(c.oid), '-infinity') < now() - interval '10 seconds'
    loop
        execute format('explain (format json) select from %s where workspace_id = %s', changed, workspace) into plan;
        if (plan -> 0 -> 'Plan' ->> 'Plan Rows')::float8 < 50 then
            execute format('analyze (skip_locked) %s', changed);
        end if;
    end loop;
end $$;

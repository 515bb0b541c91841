-- The same query. An SQL function with settings of its own is planned on every call, and this one only once.
create or replace function authenticate(key_hash bytea, moment timestamptz)
returns table (
    workspace_id int, workspace text, timezone text, settings jsonb,
    role text, attributes text[], name text, person_id uuid, caller_id text
)
language plpgsql stable security definer set search_path from current
set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
begin
    return query
    select w.id, w.name, w.timezone, w.settings, k.role,
        case when k.member is null then k.attributes else k.attributes || slack_attributes(w.id, k.member) end,
        k.name, k.person_id, coalesce(k.member, k.id::text)
    from keys k join workspaces w on w.id = k.workspace_id
    where k.hash = key_hash and k.revoked_at is null and coalesce(k.expires_at > moment, true);
end $$;

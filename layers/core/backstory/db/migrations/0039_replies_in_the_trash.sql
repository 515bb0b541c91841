-- A reply that comes after its parent was emptied from the trash is in the trash too, though it is not `deleted`.
create index on absent_parents (workspace_id) where not visible;

create function workspaces_with_hidden_replies() returns setof int
language sql stable security definer set search_path from current as $$
    select distinct parent.workspace_id from absent_parents parent
    where not parent.visible
        and exists (select from observations where workspace_id = parent.workspace_id and parent_id = parent.id)
$$;

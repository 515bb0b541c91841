-- Regrouping only the people whom a change can affect.

-- Hashes of what an identity can share with another: an address or a login, which proves them one person, or the
-- spelling of a name, which only suggests it. Regrouping writes them.
create table identity_traits (
    workspace_id int not null,
    identity_id uuid not null,
    trait uuid not null,
    is_proof boolean not null,
    primary key (identity_id, trait, workspace_id)
);
create index on identity_traits (trait, workspace_id);
call confine_to_workspace('identity_traits');

create index on rulings (workspace_id, other);

-- The identities that have changed since they were grouped. It has no key, so that no writer waits for another.
create table ungrouped_identities (workspace_id int not null, identity_id uuid not null);
create index on ungrouped_identities (workspace_id);
call confine_to_workspace('ungrouped_identities');

-- Triggers fill it, since every way in passes them: recording, redaction and restoring an export.
-- The arguments name the columns that hold identities.
create function note_ungrouped() returns trigger language plpgsql as $$
begin
    insert into ungrouped_identities select new.workspace_id, (to_jsonb(new) ->> field)::uuid from unnest(tg_argv) field;
    return null;
end $$;
create trigger identity_written after insert or update of is_bot on identities
    for each row execute function note_ungrouped('id');
create trigger name_added after insert on identity_names
    for each row execute function note_ungrouped('identity_id');
create trigger ruling_added after insert on rulings
    for each row execute function note_ungrouped('one', 'other');

-- No identity has its traits yet, so each workspace's next regrouping takes them all.
insert into ungrouped_identities select workspace_id, id from identities;

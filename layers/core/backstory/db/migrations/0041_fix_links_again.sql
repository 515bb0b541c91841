-- The first release took passing mentions, such as "does not fix #12", for fixes. Their texts are read again.

insert into pending_work (workspace_id, kind, subject)
select distinct workspace_id, 'fix_links', source_id from links
where type in ('fixes', 'fixed_by') and handle is not null
on conflict do nothing;

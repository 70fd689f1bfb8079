-- The stored file of an asset's normalised copy, which is kept, backed up and erased as the asset's own file is.
alter table assets add column copy_file text generated always as (facts #>> '{copy,file}') stored;
create index on assets (copy_file) where copy_file is not null;

-- Until now import trusted a recording's header. Each imported one is read again when it is next used, and so is a
-- generated one with transparency, whose decoder is now part of its description.
update assets set facts = jsonb_set(facts #- '{sound,unread}', '{unread}', 'true')
where facts->>'kind' in ('video', 'audio')
  and (coalesce(jsonb_typeof(origin), 'null') = 'null' or facts #> '{picture,alpha}' is not null);

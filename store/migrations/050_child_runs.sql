create index if not exists runs_by_parent on runs (parent_id) where parent_id is not null;

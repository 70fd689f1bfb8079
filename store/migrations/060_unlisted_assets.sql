-- Speech and playbacks are left out of the library, and expire.
alter table assets add column unlisted boolean not null default false;
create index on assets (created_at) where unlisted;

-- Why a file is left out of the library: it is "speech", or it only plays the project with this id.
alter table assets add column unlisted text;
create index on assets (unlisted) where unlisted is not null;

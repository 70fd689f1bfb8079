alter table media_workers rename column slots to parts_at_once;

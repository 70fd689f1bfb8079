-- The ids of the hand edits that a revision saved, so that none is applied twice.
alter table revisions add column edits text[];

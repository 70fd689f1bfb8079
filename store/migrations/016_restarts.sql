-- The version of the workflow code that a run's history was written by, and that a worker runs.
alter table runs add workflow_version integer not null default 1;
alter table workers add workflow_version integer not null default 1;

-- When reconciliation last made sure that Temporal has the schedule.
alter table schedules add checked_at timestamptz not null default clock_timestamp();

-- The purchase whose unknown outcome the question is about.
alter table questions add purchase_id text references purchases;
update questions set purchase_id = p.id from purchases p where question->>'topic' = 'outcome of ' || p.id;
drop index questions_expr_idx;
create index on questions (purchase_id) where purchase_id is not null and closed_at is null;

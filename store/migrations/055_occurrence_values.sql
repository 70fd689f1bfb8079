-- The values that an occurrence's row had, since the table can be replaced. They are erased with its run.
create table occurrence_values (
  run_id text primary key references runs,
  slots jsonb not null
);

-- Of earlier occurrences, those whose run shows that the row has not changed since.
insert into occurrence_values
select o.run_id, w.slots from occurrences o
join schedule_rows w on (w.schedule_id, w.id) = (o.schedule_id, o.row_id)
join runs r on r.id = o.run_id and r.script is not null
where not exists (select from jsonb_each(w.slots) where strpos(r.script::text, btrim(value::text, '"')) = 0);

-- It leaves out the runs that a person approved.
alter view schedule_states rename "spentThisMonth" to "monthlyUsed";

-- A shot has lines, each with a speaker, in place of one narration. Its takes are untouched: the first line's piece is
-- still called 'voice', so a film under way buys nothing again.
update film_shots set shot = (
  (shot::jsonb - 'narration') || jsonb_build_object('lines', case
    when shot->>'narration' <> '' then jsonb_build_array(jsonb_build_object('speaker', 'Narrator', 'text', shot->>'narration'))
    else '[]'::jsonb end)
)::json
where shot->'lines' is null;

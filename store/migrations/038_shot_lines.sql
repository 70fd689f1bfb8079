-- A shot has lines, each with a speaker, in place of one narration. Its takes are untouched: the first line's piece is
-- still called 'voice', so a film under way buys nothing again.
-- The text is rewritten as it is stored, since no JSON operator reads a shot that holds a NUL or half a surrogate pair.
-- A quote inside a string is escaped, so only the key itself can match.
update film_shots set shot = regexp_replace(
  regexp_replace(shot::text, '([{,]\s*)"narration"\s*:\s*""', '\1"lines":[]'),
  '([{,]\s*)"narration"\s*:\s*("(?:[^"\\]|\\.)+")', '\1"lines":[{"speaker":"Narrator","text":\2}]'
)::json;

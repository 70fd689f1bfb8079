-- Until now import overlooked a picture's colour profile, palette and animation. Each imported one is read again when
-- it is next used.
update assets set facts = jsonb_set(facts, '{unread}', 'true')
where coalesce(jsonb_typeof(origin), 'null') = 'null' and (facts->>'kind' = 'image' or file like '%.gif');

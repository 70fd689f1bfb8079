-- Deleting an asset or a project looks for its plans, so without these an erasure reads every plan once for each asset.
create index on render_plans (asset_id) where asset_id is not null;
create index on render_plans (project_id);

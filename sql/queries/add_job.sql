-- Agents hear of it at commit. $1 name, $2 selector, $3 spread, $4 API token id
INSERT INTO farm.jobs (name, selector, spread, api_token_id) VALUES ($1, $2, $3, $4)
RETURNING id, pg_notify('gpufarm_work', '');

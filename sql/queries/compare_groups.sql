-- The groups of a comparison, as analysis/compare.h wants them. A row with no name counts what has
-- no value for the grouping. $1 filter, $2 grouping, $3 its parameter or NULL
WITH series AS (
    SELECT "group", scope, min(time) AS first,
           count(*) FILTER (WHERE status = 'measured') AS figures,
           count(CASE WHEN bool_or(status = 'measured') THEN "group" END)
               OVER (PARTITION BY benchmark, params, metric, model, series_version) AS groups
    FROM farm.grouped_observations($1, $2, $3, true),
         LATERAL (SELECT CASE WHEN $2 <> 'version' THEN version END) AS v(series_version)
    GROUP BY benchmark, params, metric, model, series_version, "group", scope
)
SELECT "group" AS name, count(*) FILTER (WHERE figures > 0 AND groups > 1) AS shared,
       min(first) AS first, jsonb_agg(DISTINCT scope) AS scopes, sum(figures)::bigint AS figures
FROM series
GROUP BY "group"
ORDER BY CASE WHEN "group" ~ '^[0-9]{1,30}$' THEN "group"::numeric END, "group" COLLATE "C";

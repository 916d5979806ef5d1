-- As compare_groups.sql, for what farm.latest can answer. $1 filter, $2 grouping, $3 NULL
WITH sides AS (
    SELECT "group", scope, measured,
           count(CASE WHEN measured THEN "group" END) OVER (PARTITION BY series_id) AS groups
    FROM farm.latest_sides($1, $2, true, 1)
)
SELECT "group" AS name, count(*) FILTER (WHERE measured AND groups > 1) AS shared, $3::text AS first,
       jsonb_agg(DISTINCT scope) AS scopes,
       CASE WHEN "group" IS NULL THEN (
           SELECT count(*) FROM farm.filtered_figures($1) f
           WHERE 'tenant' <> ALL (f.flags) AND f.run_id = ANY (ARRAY(
               SELECT r.id FROM farm.subjects s JOIN farm.runs r ON r.subject_id = s.id
               WHERE s.arch IS NULL AND r.excluded IS NULL))) END AS figures
FROM sides
GROUP BY "group"
ORDER BY "group" COLLATE "C";

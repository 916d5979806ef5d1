-- Adds the series that are new, and returns a figure whose unit is not its series', if there is
-- one. $1 array of Results
WITH given AS (
    SELECT p.id AS point_id, p.benchmark, figure.*, s.id AS series_id,
           coalesce(s.unit, min(figure.unit) OVER (PARTITION BY p.id, figure.metric)) AS series_unit
    FROM jsonb_to_recordset($1) AS result(benchmark text, version text, params jsonb, figures jsonb)
    JOIN farm.points p ON (p.benchmark, p.version, p.params) =
                          (result.benchmark, result.version, coalesce(result.params, '{}'))
    CROSS JOIN jsonb_to_recordset(result.figures) AS figure(metric text, unit text, better text)
    LEFT JOIN farm.series s ON s.point_id = p.id AND s.metric = figure.metric
), added AS (
    INSERT INTO farm.series (point_id, metric, unit, better)
    SELECT DISTINCT point_id, metric, unit, better FROM given WHERE series_id IS NULL
    ORDER BY 1, 2
    ON CONFLICT DO NOTHING
)
SELECT benchmark, metric, unit, series_unit FROM given WHERE unit <> series_unit LIMIT 1;

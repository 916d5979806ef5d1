-- The layouts with a series that passes a filter, and a bit for each such series.
CREATE OR REPLACE FUNCTION farm.filtered_slots(filter jsonb)
RETURNS TABLE (layout_id integer, benchmark text, slots bigint)
LANGUAGE sql STABLE AS $$
    SELECT l.id, l.benchmark, bit_or(1::bigint << s.slot)
    FROM farm.layouts l JOIN farm.series s ON s.layout_id = l.id
    WHERE farm.matches(l.benchmark, filter -> 'benchmark') AND farm.matches(l.version, filter -> 'version')
      AND farm.matches(s.metric, filter -> 'metric')
      AND (filter -> 'param' IS NULL
           OR (SELECT farm.has_params(params, filter -> 'param') FROM farm.points WHERE id = s.point_id))
    GROUP BY l.id;
$$;

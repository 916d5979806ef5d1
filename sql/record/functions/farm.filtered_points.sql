CREATE OR REPLACE FUNCTION farm.filtered_points(filter jsonb) RETURNS SETOF farm.points
LANGUAGE sql STABLE AS $$
    SELECT * FROM farm.points WHERE farm.point_passes(benchmark, version, params, filter);
$$;

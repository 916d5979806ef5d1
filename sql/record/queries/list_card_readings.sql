-- Each of a card's readings, with its first value and its last 300 changes. The link is taken as it
-- was under load, since it rests in between. $1 the card's UUID
WITH told AS (
    SELECT r.time, r.id, moment.place, reading.key AS name, reading.value
    FROM farm.runs r,
    LATERAL (VALUES (1, r.readings -> 'start'), (2, r.readings -> 'end')) moment (place, readings),
    jsonb_each(coalesce(moment.readings, '{}')
               - '{index, serial, part_number, xids, pcie_generation, pcie_lanes, power_capped_us}'::text[]
               || jsonb_strip_nulls(jsonb_build_object('pcie_generation', r.properties -> 'pcie_generation',
                                                       'pcie_lanes', r.properties -> 'pcie_lanes'))) reading
    WHERE r.device_id = (SELECT id FROM farm.devices WHERE uuid = $1) AND r.excluded IS NULL
), changed AS (
    SELECT *, row_number() OVER (PARTITION BY name ORDER BY time, id, place) AS number,
           count(*) OVER (PARTITION BY name) AS count
    FROM (SELECT *, lag(value) OVER (PARTITION BY name ORDER BY time, id, place) AS before FROM told) step
    WHERE value IS DISTINCT FROM before
)
SELECT name, count - 1 AS changes,
       jsonb_agg(jsonb_build_object('time', to_char(time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
                                    'value', value) ORDER BY number) AS past
FROM changed WHERE number = 1 OR number > count - 300
GROUP BY name, count ORDER BY count = 1, name COLLATE "C";

-- The device's driver, if it had another until an hour before its newest run.
CREATE OR REPLACE FUNCTION farm.new_driver(device integer) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT newest.driver
    FROM (SELECT driver, time FROM farm.runs WHERE device_id = device ORDER BY time DESC LIMIT 1) newest
    WHERE newest.driver <> coalesce(
        (SELECT driver FROM farm.runs WHERE device_id = device AND time < newest.time - interval '1 hour'
         ORDER BY time DESC LIMIT 1),
        (SELECT driver FROM farm.runs WHERE device_id = device ORDER BY time LIMIT 1));
$$;

-- For dashboards that read the database.

-- A function that a view calls runs with the reader's rights, and this one looks at the queue. Its
-- body was bound when it was made, so the caller's search_path cannot redirect it.
ALTER FUNCTION farm.device_state SECURITY DEFINER;

-- The rows of queries/list_devices.sql.
CREATE VIEW public.devices AS
SELECT d.uuid AS device, d.host, d.kind, d.model, d.arch, d.driver, farm.device_state(d) AS state,
       d.reason, d.online, d.greeted_at AS connected, d.labels, d.properties, d.gpufarm_version,
       d.notes
FROM farm.fleet_devices d;

-- What there is to choose from, without a pass over every figure.
CREATE VIEW public.series AS
SELECT p.benchmark, p.version, p.params, s.metric, s.unit, s.better
FROM farm.series s
JOIN farm.points p ON p.id = s.point_id;

-- A card's last 200 Xids and failures of built-in benchmarks, the latest first. $1 its UUID
WITH own AS (
    SELECT id, uuid, time, readings #>> '{end,xids}' AS xids FROM farm.runs
    WHERE device_id = (SELECT id FROM farm.devices WHERE uuid = $1) AND excluded IS NULL
)
SELECT time, uuid AS run, 'Xid ' || replace(xids, ' ', ', Xid ') AS event FROM own WHERE xids <> 'none'
UNION ALL
SELECT g.time, own.uuid, p.benchmark || ' failed: ' || g.reason
FROM own JOIN farm.gaps g ON g.run_id = own.id JOIN farm.points p ON p.id = g.point_id
WHERE g.status = 'failed' AND split_part(p.benchmark, '.', 1) NOT IN ('kernel', 'program')
ORDER BY time DESC LIMIT 200;

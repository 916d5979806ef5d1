-- $1 array of ids
SELECT r.id, r.uuid::text, d.uuid AS device, d.kind, r.model, r.arch, r.host, r.driver, r.toolkit,
       r.kernel_hash, r.gpufarm_version, r.job_id::text AS job, r.properties, r.recorded, r.excluded,
       r.tags, r.labels, r.host || ':' || (r.properties ->> 'pci') AS slot,
       r.readings #>> '{start,index}' AS index
FROM farm.runs r,
LATERAL (SELECT uuid, kind FROM farm.devices WHERE id = r.device_id OFFSET 0) d
WHERE r.id = ANY ($1::bigint[]);

-- The GPUs that a question about the record should find, and those that were replaced.
-- $1 filter, as for farm.filtered_runs()
SELECT d.uuid AS device, d.host, d.model, d.properties ->> 'pci' AS pci, coalesce(d.gpu_index, -1) AS index,
       d.serial, d.obstacle, d.reason
FROM farm.fleet_devices d
WHERE d.kind = 'gpu'
  AND farm.matches(d.uuid, $1::jsonb -> 'device')
  AND farm.matches(d.model, $1 -> 'model')
  AND farm.matches(d.arch, $1 -> 'arch')
  AND farm.matches(d.host, $1 -> 'host')
  AND farm.matches(d.host || ':' || (d.properties ->> 'pci'), $1 -> 'slot')
  AND farm.matches(d.driver, $1 -> 'driver')
  AND farm.matches(d.properties ->> 'vbios', $1 -> 'vbios')
  AND ($1 -> 'label' IS NULL OR NOT EXISTS (SELECT FROM farm.unmet_marks(d.labels, $1 -> 'label')))
  AND ($1 -> 'job' IS NULL OR 'device ' || d.uuid IN (
          SELECT t.queue FROM farm.experiments e JOIN farm.tasks t ON t.experiment_id = e.id
          WHERE e.job_id = ANY (($1 ->> 'job')::bigint[])))
UNION ALL
SELECT uuid, host, model, pci, coalesce(index, -1), serial, 'replaced', replaced_by
FROM (SELECT * FROM farm.cards WHERE NOT in_fleet AND farm.matches(uuid, $1 -> 'device') OFFSET 0) c
WHERE replaced_by IS NOT NULL;

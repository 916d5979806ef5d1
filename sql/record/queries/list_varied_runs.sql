-- A run of each kind that a dimension can tell apart.
SELECT min(id) AS id FROM farm.runs r GROUP BY device_id, farm.setup_of(r), job_id, tags, properties ->> 'pci';

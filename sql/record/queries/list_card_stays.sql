-- A row for each stretch of a card's runs in one place, with one driver and VBIOS. $1 its UUID
WITH own AS (
    SELECT time, host, properties ->> 'pci' AS pci, driver, properties ->> 'vbios' AS vbios
    FROM farm.runs WHERE device_id = (SELECT id FROM farm.devices WHERE uuid = $1)
), numbered AS (
    SELECT *, rank() OVER (ORDER BY time)
              - rank() OVER (PARTITION BY host, pci, driver, vbios ORDER BY time) AS stretch
    FROM own
)
SELECT min(time) AS first_run, max(time) AS last_run, host, pci, driver, vbios, count(*) AS runs
FROM numbered GROUP BY host, pci, driver, vbios, stretch ORDER BY first_run;

ALTER TABLE farm.devices
    ADD gpu_index bigint, -- as in nvidia-smi; these two are what its last agent told
    ADD serial text,
    ADD successor_id integer REFERENCES farm.devices; -- the card that an agent found in its slot

-- For where a card was last seen.
DROP INDEX farm.runs_device_id_idx;
CREATE INDEX ON farm.runs (device_id, time);
-- For the cards that a slot has had. An import may bring an address too long for an index.
CREATE INDEX runs_by_slot ON farm.runs (hashtext(host || ':' || (properties ->> 'pci')), device_id);

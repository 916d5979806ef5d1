-- Every GPU that the farm knows of, also from imports alone.
CREATE OR REPLACE VIEW farm.cards AS
SELECT id, uuid, model, host, pci, slot, index, serial, in_fleet, measured_at,
       farm.successor_of(c) AS replaced_by
FROM farm.card_places c
WHERE kind = 'gpu';

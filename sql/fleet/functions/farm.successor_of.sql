-- The UUID of the card that took this one's slot, if it is retired. For a card that no agent has, the
-- runs decide as find_replaced_cards.sql does. A tool's file may give a made-up name to the same card.
CREATE OR REPLACE FUNCTION farm.successor_of(c farm.card_places) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF c.successor_id IS NOT NULL OR c.in_fleet OR c.uuid LIKE 'IMP-%' THEN
        RETURN (SELECT uuid FROM farm.devices WHERE id = c.successor_id);
    END IF;
    RETURN (
        SELECT d.uuid
        FROM (SELECT DISTINCT device_id FROM farm.runs
              WHERE hashtext(host || ':' || (properties ->> 'pci')) = hashtext(c.slot)
                AND (device_id < c.id OR device_id > c.id)) other
        JOIN farm.devices d ON d.id = other.device_id,
        LATERAL (SELECT time, host || ':' || (properties ->> 'pci') AS slot,
                        readings #>> '{start,index}' AS index
                 FROM farm.runs
                 WHERE device_id = d.id AND host = c.host AND NOT recorded ORDER BY time LIMIT 1) arrival
        WHERE arrival.time > c.measured_at AND arrival.slot = c.slot AND (arrival.index <> c.index::text) IS NOT TRUE
          AND d.uuid NOT LIKE 'IMP-%' AND NOT (d.uuid LIKE 'MIG-%' AND c.uuid LIKE 'MIG-%')
        ORDER BY arrival.time LIMIT 1);
END $$;

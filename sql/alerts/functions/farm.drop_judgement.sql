-- A card that is forgotten or replaced has no faults, until it is measured again.
CREATE OR REPLACE FUNCTION farm.drop_judgement() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM farm.unjudged WHERE device_id = OLD.id;
    DELETE FROM farm.judgements WHERE device_id = OLD.id;
    RETURN NULL;
END $$;

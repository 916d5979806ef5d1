-- For what changes a verdict other than new results, which store_contents.sql notes itself.
CREATE OR REPLACE FUNCTION farm.judge_again() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'baselines' THEN
        INSERT INTO farm.unjudged (device_id) SELECT device_id FROM farm.judgements;
    ELSIF TG_TABLE_NAME = 'runs' THEN
        INSERT INTO farm.unjudged (device_id) VALUES (NEW.device_id);
    ELSE
        INSERT INTO farm.unjudged (device_id) VALUES (NEW.id);
    END IF;
    RETURN NULL;
END $$;

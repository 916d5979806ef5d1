CREATE OR REPLACE TRIGGER drop_judgement AFTER UPDATE OF agent_id ON farm.devices
FOR EACH ROW WHEN (OLD.agent_id IS NOT NULL AND NEW.agent_id IS NULL) EXECUTE FUNCTION farm.drop_judgement();

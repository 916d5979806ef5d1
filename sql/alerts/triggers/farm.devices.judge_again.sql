-- When a card goes missing or into quarantine, and when it is back.
CREATE OR REPLACE TRIGGER judge_again AFTER UPDATE ON farm.devices
FOR EACH ROW WHEN ((OLD.agent_id IS NULL AND NEW.agent_id IS NOT NULL)
                   OR OLD.missing_since IS DISTINCT FROM NEW.missing_since
                   OR nullif(OLD.hold_cause, 'occupied') IS DISTINCT FROM nullif(NEW.hold_cause, 'occupied'))
EXECUTE FUNCTION farm.judge_again();

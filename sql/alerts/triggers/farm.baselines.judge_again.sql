CREATE OR REPLACE TRIGGER judge_again AFTER UPDATE ON farm.baselines
FOR EACH ROW WHEN (OLD.in_use OR NEW.in_use) EXECUTE FUNCTION farm.judge_again();

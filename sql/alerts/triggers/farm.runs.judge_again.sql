CREATE OR REPLACE TRIGGER judge_again AFTER UPDATE OF excluded, readings ON farm.runs
FOR EACH ROW EXECUTE FUNCTION farm.judge_again();

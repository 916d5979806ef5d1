-- The next batch from the cursor that compare_inputs.sql or changes_inputs.sql opened.
FETCH 1000 FROM inputs;

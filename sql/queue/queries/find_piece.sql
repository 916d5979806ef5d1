-- Only of a file that one of the agent's open attempts needs. $1 agent id, $2 the file's hash, $3 the piece's start
SELECT data FROM farm.pieces
WHERE (sha256, start) = ($2, $3) AND EXISTS (
    SELECT FROM farm.attempts a
    JOIN farm.tasks t ON t.id = a.task_id
    JOIN farm.experiments e ON e.id = t.experiment_id
    WHERE a.agent_id = $1 AND a.ended_at IS NULL
      AND jsonb_path_exists(coalesce(e.program, (SELECT definition FROM farm.kernels WHERE hash = e.kernel_hash)),
                            'strict $.** ? (@.sha256 == $hash)', jsonb_build_object('hash', $2::text)));

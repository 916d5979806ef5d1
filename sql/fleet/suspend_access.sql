-- Ends a recovery. Any token or key in a backup may have been revoked since, so none is let in until
-- an admin has looked. It runs on the tables of every release, and an older coordinator takes
-- 'infinity' for revoked.
UPDATE farm.tokens SET revoked_at = 'infinity'
WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now());
UPDATE farm.agents SET revoked_at = 'infinity', online_until = least(online_until, now())
WHERE revoked_at IS NULL;
DELETE FROM farm.sessions;
-- A copy that is only tried out must page nobody, and agents that are kept out have not fallen silent.
DO $$
BEGIN
    IF to_regclass('farm.receivers') IS NOT NULL THEN
        UPDATE farm.receivers SET ready_at = 'infinity', error = 'suspended' WHERE ready_at < 'infinity';
        UPDATE farm.agents SET left_at = online_until;
    END IF;
END $$;

-- The lock lasts as long as the session, which the server ends if the coordinator freezes.
SELECT pg_try_advisory_lock(hashtext('gpufarm judge')) AS is_judge,
       set_config('idle_session_timeout', '2min', false);

-- See farm.queue_notifications().
SELECT pg_advisory_xact_lock(hashtext('gpufarm receivers'));

-- One that was refused goes alone, so that it takes no others with it. $1 receiver id, $2 most rows
WITH next AS MATERIALIZED (SELECT * FROM farm.next_notifications($1) ORDER BY id LIMIT $2)
SELECT id, uuid::text, event, alert::text, at FROM next
WHERE id = (SELECT min(id) FROM next) OR NOT EXISTS (SELECT FROM next WHERE refused_until IS NOT NULL)
ORDER BY id;

-- As card_name() does in C.
CREATE OR REPLACE FUNCTION farm.card_name(host text, index bigint, uuid text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(host || ' GPU ' || index, host || ' ' || uuid, uuid);
$$;

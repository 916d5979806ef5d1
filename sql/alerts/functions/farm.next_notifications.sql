-- What a receiver may be sent now. Those of one alert keep their order, even if one of them was refused.
CREATE OR REPLACE FUNCTION farm.next_notifications(receiver integer) RETURNS SETOF farm.notifications
LANGUAGE sql STABLE AS $$
    SELECT * FROM farm.notifications n
    WHERE receiver_id = receiver AND NOT EXISTS (
        SELECT FROM farm.notifications
        WHERE (receiver_id, alert_id) = (receiver, n.alert_id) AND refused_until > now());
$$;

-- $1 alert id
SELECT * FROM public.alerts WHERE id = $1::bigint;

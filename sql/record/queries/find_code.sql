-- As a Code. $1 its id
SELECT jsonb_build_object('cubin', translate(encode(cubin, 'base64'), E'\n', ''), 'function', function, 'log', log)
           AS code
FROM farm.code WHERE id = $1;

-- $1 token id
SELECT name, role FROM farm.tokens WHERE id = $1;

-- $1 filter
SELECT EXISTS (SELECT FROM farm.filtered_figures($1)) AS found;

-- $1 its hash
SELECT definition FROM farm.kernels WHERE hash = $1;

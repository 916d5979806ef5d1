SELECT true AS ok;

LISTEN gpufarm_work;

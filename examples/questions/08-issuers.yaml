# cuda::memcpy_async: one thread, or the group?
name: issuers
experiments:
  - benchmark: async.issue
    params:
      issuer: [thread, warp, block, slices]
      alignment: [4, 16]
      completion: [barrier, pipeline]
  - benchmark: async.producer

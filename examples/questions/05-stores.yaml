# Are stores fire-and-forget, even if I reuse the register?
name: stores
experiments:
  - benchmark: overlap.store
    params:
      mode: [plain, reuse, fenced, read-back]
      burst: 1..1024*4
      pattern: [coalesced, scattered]

# Why does deleting one store make my kernel so much faster?
name: dead-code
experiments:
  - benchmark: overlap.dead-code
    params:
      result: [stored, guarded, flagged, dropped]

# Is a plain load to a register asynchronous? Where does the thread wait?
name: loads
experiments:
  - benchmark: overlap.load
    params:
      work: [independent, dependent]
      arithmetic: 0..256+32
  - benchmark: overlap.load # how many loads before issue stalls
    params:
      work: independent
      arithmetic: 0
      loads: 1..64*2

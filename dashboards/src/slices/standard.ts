// The slices that Compare and Report show. Explore needs none of them.
import type { Slice } from "./slice";

export const LATENCY_UNITS = ["cycles", "ns"] as const;
export type LatencyUnit = (typeof LATENCY_UNITS)[number];

const GiB = 2 ** 30;

export function staircase(metric: LatencyUnit): Slice {
  return {
    title: "Load latency by footprint",
    benchmark: "latency.global",
    metric,
    x: "footprint",
    pins: { operator: "ca", sm: "spread" },
  };
}

export const HOST_STAIRCASE: Slice = {
  title: "Host load latency by footprint",
  benchmark: "host.latency",
  metric: "ns",
  x: "footprint",
  pins: {},
};

export const WARPS: Slice = {
  title: "Bandwidth by warps on each SM",
  benchmark: "hiding.memory",
  metric: "bandwidth",
  x: "warps",
  split: "loads",
  pins: { width: 16, arithmetic: 0 },
};

export const MECHANISMS: Slice = {
  title: "Copies to shared memory",
  benchmark: "async.pipeline",
  metric: "bandwidth",
  x: "mechanism",
  pins: { tile: 16384, stages: 4, blocks: 1, arithmetic: 0 },
};

export const HOMES: Slice = {
  title: "Private arrays by home",
  benchmark: "local.array",
  metric: "updates",
  x: "elements",
  split: "home",
  pins: { index: "unrolled", width: 4 },
};

/** What supports the report's answer to each question, by the question's number. */
export const EVIDENCE: Record<number, Slice> = {
  1: staircase("cycles"),
  2: WARPS,
  3: {
    title: "Time by blocks on each SM",
    benchmark: "hiding.blocks",
    metric: "cycles",
    x: "blocks",
    split: "sync",
    pins: { warps: 24, start: "in-step", arithmetic: 128 },
  },
  4: {
    title: "Arithmetic behind a load",
    benchmark: "overlap.load",
    metric: "cycles",
    x: "arithmetic",
    split: "work",
    pins: { loads: 1, lanes: 1, footprint: GiB },
  },
  5: {
    title: "Cost of a store",
    benchmark: "overlap.store",
    metric: "cycles",
    x: "burst",
    split: "mode",
    pins: { pattern: "coalesced", width: 4 },
  },
  6: {
    title: "Time by what becomes of the result",
    benchmark: "overlap.dead-code",
    metric: "time",
    x: "result",
    pins: { arithmetic: 16384 },
  },
  7: MECHANISMS,
  8: {
    title: "Cost of a copy by who issues it",
    benchmark: "async.issue",
    metric: "cycles",
    x: "alignment",
    split: "issuer",
    pins: { completion: "barrier", source: "l2" },
  },
  9: HOMES,
  10: {
    title: "Updates by live values",
    benchmark: "local.spill",
    metric: "updates",
    x: "values",
    split: "cap",
    pins: {},
  },
  11: {
    title: "Bandwidth by stride",
    benchmark: "bandwidth.stride",
    metric: "bandwidth",
    x: "stride",
    split: "operation",
    pins: {},
  },
};

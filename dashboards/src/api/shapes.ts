// The parts of docs/openapi.yaml that the dashboard reads.
export type Value = string | number;
export type Params = Record<string, Value>;
export type Role = "viewer" | "submitter" | "admin";

export interface Rows<Row> {
  rows: Row[];
}

export interface Caller {
  name: string;
  role: Role;
}

export interface Metric {
  name: string;
  unit: string;
  better: string;
  purpose?: string;
}

export interface Benchmark {
  name: string;
  kind: string;
  purpose: string;
  method: string;
  metrics: Metric[];
  params: { name: string; type: string; default: string; purpose: string }[];
}

export interface Measured {
  name: string;
  metrics: Metric[];
  params: Record<string, Value[]>;
}

export interface Model {
  model: string;
  kind: string;
  arch: string | null;
  recorded: boolean;
}

export interface Facets {
  benchmarks: Measured[];
  models: Model[];
}

export interface Series {
  benchmark: string;
  version: string;
  params: Params;
  metric: string;
  unit: string;
  better: string;
  flags: string[];
}

export interface Ratio extends Series {
  model: string | null;
  group: string;
  value: number | null;
  lowest: number | null;
  highest: number | null;
  ratio: number | null;
  low: number | null;
  high: number | null;
  verdict: string;
  devices: number;
  runs: number;
  differs: string | null;
  reason: string | null;
}

export interface Comparison extends Rows<Ratio> {
  baseline: string | null;
  left_out: { reason: string; figures: number }[];
}

export interface Figure extends Series {
  id: number;
  time: string;
  job: number | null;
  run: string;
  host: string | null;
  device: string;
  model: string;
  driver: string | null;
  toolkit: string | null;
  value: number;
  low: number | null;
  high: number | null;
  previous_driver?: string | null;
}

export interface FigureDetail extends Figure {
  kernel_hash: string | null;
  gpufarm_version: string | null;
  excluded: string | null;
  sm_clock_mhz: number | null;
  memory_clock_mhz: number | null;
  temperature_c: number | null;
  power_w: number | null;
  throttle_reasons: string | null;
  facts: Params | null;
  samples: number[] | null;
  command: string | null;
  command_remark: string | null;
  warning: string | null;
  kernel: { files: { name: string; lines?: string[] }[] } | null;
}

export interface Finding extends Series {
  device: string;
  host: string | null;
  model: string;
  ratio: number | null;
  verdict: string;
  cause: string | null;
}

export interface Outlier extends Finding {
  value: number;
  peer_value: number;
}

export interface Outliers extends Rows<Outlier> {
  devices: number;
  too_few_peers: { model: string; devices: number; needed: number }[];
}

export interface Change extends Finding {
  time: string;
  before: number;
  after: number;
}

export interface Changes extends Rows<Change> {
  series: number;
  too_short: number;
  needed: number;
}

export interface Report {
  subjects: { name: string; kind: string; throttled: boolean }[];
  questions: {
    number: number;
    question: string;
    answers: { text: string | null; missing: string[] }[];
  }[];
}

export interface Device {
  device: string;
  host: string;
  kind: string;
  model: string;
  arch: string | null;
  driver: string | null;
  state: string;
  reason: string | null;
  labels: Params;
}

export interface Progress {
  points: number;
  measured: number;
  unsupported: number;
  failed: number;
}

export interface Job extends Progress {
  id: number;
  name: string;
  state: string;
  owner: string | null;
  submitted: string;
  ended: string | null;
  missing: number;
  expect: number | null;
  answered: number;
}

export interface Task extends Progress {
  id: number;
  benchmark: string;
  state: string;
  target: string | null;
  device: string | null;
  host: string | null;
  model: string | null;
  error: string | null;
  waiting: string | null;
}

export interface Reason {
  status: string;
  benchmark: string;
  model: string;
  points: number;
  example: Params;
  reason: string;
}

export interface JobTasks extends Job {
  obstacles: string[];
  beside_tenant: number;
  tasks: Task[];
  unmeasured: Reason[];
  warnings: Reason[];
}

export interface Plan {
  id: number | null;
  name: string;
  skipped: string[];
  experiments: {
    benchmark: string;
    points: number;
    tasks: number;
    unserved: number;
    devices: { host: string; model: string; obstacle: string | null }[];
  }[];
}

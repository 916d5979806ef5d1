// What can be measured and what has been: all that the pages know of benchmarks and models.
import { get } from "./api/client";
import type { Benchmark, Benchmarks, Facets, Measured, Model, Params, Value } from "./api/shapes";
import { bytes, distinct, pairs } from "./format";
import { type Look, modelLook } from "./plots/looks";

export function isUsersKernel(benchmark: string): boolean {
  return benchmark.startsWith("kernel.");
}

export class Catalogue {
  readonly measured: Measured[];
  readonly models: Model[];
  readonly filters: Facets["filters"];
  readonly groupings: Facets["groupings"];
  private readonly sizes: Set<string>;

  constructor(
    readonly benchmarks: Benchmark[],
    facets: Facets = { benchmarks: [], models: [], filters: [], groupings: [] },
  ) {
    this.measured = facets.benchmarks;
    this.models = facets.models;
    this.filters = facets.filters;
    this.groupings = facets.groupings;
    const params = benchmarks.flatMap((benchmark) => benchmark.params);
    this.sizes = new Set(params.filter(({ type }) => type === "bytes").map(({ name }) => name));
  }

  static async load(): Promise<Catalogue> {
    const [benchmarks, facets] = await Promise.all([
      get<Benchmarks>("benchmarks"),
      get<Facets>("facets"),
    ]);
    return new Catalogue(benchmarks.rows, facets);
  }

  describe(name: string): Benchmark | undefined {
    return this.benchmarks.find((benchmark) => benchmark.name === name);
  }

  /** Neither measured by our harness, nor worked out from that by the report. */
  isImported(name: string): boolean {
    return !this.describe(name) && !name.startsWith("report.") && !isUsersKernel(name);
  }

  /** In the order in which the farm first met them, which new results do not change. Models with
   * only published figures are a kind of their own, since most plots have nothing of them. */
  groups(by: "model" | "arch", kind = "gpu"): string[] {
    return distinct(
      this.models
        .filter((model) => (model.published ? "published" : model.kind) === kind)
        .flatMap((model) => model[by] ?? []),
    );
  }

  /** Of every kind. */
  allGroups(by: "model" | "arch"): string[] {
    return ["gpu", "host", "published"].flatMap((kind) => this.groups(by, kind));
  }

  look(by: "model" | "arch", group: string): Look {
    return modelLook(this.allGroups(by).indexOf(group));
  }

  /** What an axis along the parameter shows: its purpose, less any small print. */
  axisTitle(benchmark: string, param: string): string {
    const purpose = this.describe(benchmark)?.params.find(({ name }) => name === param)?.purpose;
    const gist = purpose?.split(/[,;]/)[0];
    return !gist ? param : gist.startsWith(param) ? gist : `${param}: ${gist}`;
  }

  /** An import's parameters are taken to be like ours of the same name, but a kernel's are not. */
  show(benchmark: string, param: string, value: Value): string {
    const isSize = this.sizes.has(param) && !isUsersKernel(benchmark);
    return typeof value === "number" && isSize ? bytes(value) : String(value);
  }

  showAll(benchmark: string, params: Params): string {
    return pairs(params, (param, value) => this.show(benchmark, param, value));
  }
}

// Short names for the types that `npm run check` generates from docs/openapi.yaml.
import type { components } from "../../generated/openapi";

type Schemas = components["schemas"];
type Responses = components["responses"];
type Json<Response extends { content: { "application/json": unknown } }> =
  Response["content"]["application/json"];

export type Alert = Schemas["Alert"];
export type Answer = Schemas["Answer"];
export type Benchmark = Schemas["Benchmark"];
export type CardStatus = Schemas["CardStatus"];
export type Change = Schemas["Change"];
export type Device = Schemas["Device"];
export type DeviceFile = Schemas["DeviceFile"];
export type Figure = Schemas["HistoryFigure"];
export type FigureDetail = Schemas["FigureDetail"];
export type Filter = Schemas["FilterFacet"];
export type Job = Schemas["Job"];
export type Measured = Schemas["BenchmarkFacet"];
export type Model = Schemas["ModelFacet"];
export type Outlier = Schemas["Outlier"];
export type Params = Schemas["Fields"];
export type Plan = Schemas["Plan"];
export type Ratio = Schemas["Ratio"];
export type Reason = Schemas["Reason"];
export type Role = Schemas["Role"];
export type Series = Schemas["Series"];

export type Alerts = Json<Responses["Alerts"]>;
export type Benchmarks = Json<Responses["Benchmarks"]>;
export type Caller = Json<Responses["Caller"]>;
export type Changes = Json<Responses["Changes"]>;
export type Check = Json<Responses["Check"]>;
export type Comparison = Json<Responses["Comparison"]>;
export type Devices = Json<Responses["Devices"]>;
export type Facets = Json<Responses["Facets"]>;
export type History = Json<Responses["History"]>;
export type Jobs = Json<Responses["Jobs"]>;
export type JobSpec = Json<Responses["JobSpec"]>;
export type JobTasks = Json<Responses["JobTasks"]>;
export type Outliers = Json<Responses["Outliers"]>;
export type Results = Json<Responses["Results"]>;
export type SeriesList = Json<Responses["SeriesList"]>;
export type Report = Json<Responses["Report"]>;
export type Tuning = Json<Responses["Tuning"]>;

export type Value = Params[string];
export type Progress = Pick<Job, "points" | "measured" | "unsupported" | "failed">;

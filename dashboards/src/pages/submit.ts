import { currentAddress, oneOf, remember } from "../address";
import { ApiError, get, post } from "../api/client";
import type { Benchmark, Benchmarks, Plan } from "../api/shapes";
import { draftFor, dropDraft, keepDraft } from "../jobs/draft";
import { planOf } from "../jobs/plan";
import { postJob } from "../jobs/post";
import { button, dropdown, field, toolbar } from "../ui/controls";
import { box, type Content, fill, h } from "../ui/dom";
import { aside, card, command, emptyState, problem } from "../ui/notices";
import { may, type Page, redraw, type View } from "../view";

const SUITES = ["quick", "full"];
const SOURCE = "spec";
const NO_PLAN_YET = "Shows the points and devices of a job without submitting it.";

function template({ name, params }: Benchmark): string {
  const hints = params.map((param) => `    #   ${param.name}: ${param.default}`);
  return [
    `name: ${name}`,
    "targets:",
    "  spread: per-model  # or each, or any",
    '  # model: "*H100*"',
    "experiments:",
    `  - benchmark: ${name}`,
    ...(hints.length ? ["    # params:", ...hints] : []),
    "",
  ].join("\n");
}

function editorOf(view: View, from: string, value: string): HTMLTextAreaElement {
  const editor = h("textarea", { name: "spec", rows: 16, spellcheck: false, wrap: "off", value });
  // Browsers limit how often the address may change, so it has the spec only between edits.
  editor.addEventListener("input", () => {
    keepDraft({ from, text: editor.value });
    if (currentAddress().query.has("spec")) remember({ spec: null });
  });
  editor.addEventListener("change", () => {
    if (!view.left.aborted) remember({ from, spec: editor.value });
  });
  return editor;
}

function startOver(from: string): void {
  dropDraft();
  remember({ from, spec: null });
  redraw();
}

/** Selects the line that an error names, and gives it back. */
function pointAtError(editor: HTMLTextAreaElement, error: unknown): Content {
  const line = Number(new RegExp(`^${SOURCE}:(\\d+)`).exec((error as Error).message)?.[1]);
  const lines = editor.value.split("\n");
  const text = lines[line - 1];
  if (text === undefined) return null;
  const end = lines.slice(0, line).join("\n").length;
  editor.focus();
  editor.setSelectionRange(end - text.length, end);
  return h("pre", {}, `${line} │ ${text}`);
}

/** The two buttons, and where their outcomes show. Without an editor, `from` names a suite. */
function sender(view: View, from: string, editor?: HTMLTextAreaElement) {
  const source = editor ? SOURCE : from;
  const mistake = box("");
  const plan = box("stack", aside(NO_PLAN_YET));
  const clear = () => {
    fill(mistake);
    fill(plan, aside(NO_PLAN_YET));
    if (editor) editor.ariaInvalid = "false";
  };
  editor?.addEventListener("input", clear);

  const showFailure = (error: unknown, spec?: string) => {
    const isInSpec = error instanceof ApiError && [400, 413].includes(error.status);
    if (!isInSpec) return fill(mistake, problem(error));
    if (spec !== editor?.value) return;
    if (editor) editor.ariaInvalid = "true";
    fill(mistake, problem(error), editor && pointAtError(editor, error));
    fill(plan, aside("There is no plan until the error is mended."));
  };
  // The spec may be edited while a request is under way, and the reply is then about another.
  const dryRun = async (spec?: string) => {
    const reply = await post<Plan>("jobs", { source, dry_run: true }, spec);
    if (spec === editor?.value) fill(plan, planOf(reply));
  };
  const submit = async (spec?: string) => {
    const jobLink = await postJob("jobs", { source }, spec);
    if (editor && spec === editor.value) dropDraft();
    if (!view.left.aborted) location.hash = jobLink;
  };
  const send = async (request: typeof submit) => {
    const spec = editor?.value;
    clear();
    for (const one of buttons) one.disabled = true;
    await request(spec).catch((error) => showFailure(error, spec));
    for (const one of buttons) one.disabled = false;
  };
  const buttons = [
    button("Dry run", () => send(dryRun)),
    button("Submit", () => send(submit), "primary"),
  ];
  return { buttons, mistake, plan };
}

export const submitPage: Page = async (view) => {
  if (!may(view, "submitter"))
    return emptyState(
      "A viewer cannot submit jobs",
      "An admin can make you a token with ",
      command("gpufarm token create NAME --role submitter"),
      ".",
    );
  const { rows: benchmarks } = await get<Benchmarks>("benchmarks");
  const names = benchmarks.map(({ name }) => name);
  const draft = draftFor(view.query);
  const from = oneOf(view.query, "from", [draft?.from ?? "latency.global", ...names, ...SUITES]);
  const benchmark = benchmarks.find(({ name }) => name === from);
  const editor =
    benchmark && editorOf(view, from, draft?.text ?? view.query.get("spec") ?? template(benchmark));
  const { buttons, mistake, plan } = sender(view, from, editor);

  const choices = [...SUITES.map((value) => ({ value, label: `the ${value} suite` })), ...names];
  return box(
    "pair",
    card(
      "Submit a job",
      toolbar(
        dropdown("Start from", "from", choices, from, { spec: null }),
        editor && button("Start over", () => startOver(from)),
      ),
      editor ? field("Spec (YAML)", editor) : aside("It runs on one device of each model."),
      mistake,
      box("actions", buttons),
    ),
    card("Dry run", plan),
  );
};

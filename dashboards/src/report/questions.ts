// A report's questions, for the page Report and for the file that `--format html` writes.
import type { Answer, Report } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct, groupBy } from "../format";
import { box, type Content, h } from "../ui/dom";
import { aside, warning, withCode } from "../ui/notices";
import { table } from "../ui/table";
import { citedPlots } from "./cited";
import { looksOf, withOwnLabelled } from "./subjects";

const MOST_SUBJECTS_BESIDE_PLOTS = 3;
/** A first sentence this short is the verdict: "Yes.", "The group." */
const VERDICT = /^[^.]{1,35}\.(?= |$)/;

type Question = Report["questions"][0];
/** What to show for a benchmark that has yet to be run. */
type Runner = (benchmark: string) => Content;

/** Each wording once, with the subjects that it is for. */
function shared(answers: Answer[], textOf: (answer: Answer) => string): [string, string][] {
  return [...groupBy(answers.filter(textOf), textOf)].map(([text, alike]) => [
    text,
    alike.map(({ subject }) => subject).join("; "),
  ]);
}

function labelled(className: string, label: string, ...content: Content[]): HTMLElement {
  return box(className, h("h3", {}, label), content);
}

function remarks(title: string, part: "advice" | "method", answers: Answer[]): Content {
  const wordings = shared(answers, (answer) => answer[part]);
  const isCommon = wordings.length === 1 && answers.every((answer) => answer[part] || !answer.text);
  // A method may quote a file, so nothing in it is taken for code.
  const paragraphs = wordings.map(([text, whom]) =>
    h(
      "p",
      {},
      !isCommon && h("strong", {}, `${whom}: `),
      part === "advice" ? withCode(text) : text,
    ),
  );
  return wordings.length > 0 && labelled(part, title, paragraphs);
}

function answersOf(answers: Answer[]): Content {
  return shared(answers, ({ text }) => text).map(([text, whom]) => {
    const [verdict = ""] = VERDICT.exec(text) ?? [];
    const rest = withCode(text.slice(verdict.length));
    return labelled("answer", whom, h("p", {}, verdict && h("strong", {}, verdict), rest));
  });
}

function gapsOf(answers: Answer[], runner: Runner): Content {
  return shared(answers, ({ missing }) => missing.join(" ")).map(([names, whom]) =>
    warning(
      `For the whole answer on ${whom}, run the suite `,
      runner("full"),
      " (for ",
      names.split(" ").map((name, i) => [i > 0 && ", ", runner(name)]),
      ").",
    ),
  );
}

function evidenceOf({ number, table: { subjects, rows } }: Question, report: Report): Content {
  type Row = (typeof rows)[0];
  const columns = subjects.map((title, i) => ({
    title,
    numeric: true,
    cell: ({ cells }: Row) => cells[i],
  }));
  const labels = { title: "Evidence", cell: ({ label }: Row) => label };
  const cells = subjects.map(
    (one) => report.subjects.find(({ name }) => name === one)?.arch ?? null,
  );
  const archs =
    distinct(cells.filter(Boolean)).length > 1 ? [{ label: "Architecture", cells }] : [];
  return rows.length > 0 && table(`Evidence ${number}`, [labels, ...columns], [...archs, ...rows]);
}

export function questionsOf(reply: Report, catalogue: Catalogue, runner: Runner): Content {
  const report = withOwnLabelled(reply);
  const looks = looksOf(report, catalogue);
  const throttled = report.subjects.filter((subject) => subject.throttled);
  const sections = report.questions
    .filter(({ answers }) => answers.length)
    .map((question) => {
      const { number, answers, comparison } = question;
      const isWide = question.table.subjects.length > MOST_SUBJECTS_BESIDE_PLOTS;
      return h(
        "section",
        { className: isWide ? "question wide" : "question", id: `question-${number}` },
        h("h2", {}, `${number}. ${question.question}`),
        box(
          "stack",
          answersOf(answers),
          gapsOf(answers, runner),
          remarks("What to do", "advice", answers),
        ),
        box(
          "stack evidence",
          evidenceOf(question, report),
          comparison && labelled("", "Side by side", h("p", {}, comparison)),
          remarks("How it was measured", "method", answers),
        ),
        citedPlots(answers, looks, catalogue),
      );
    });
  return [
    aside("The plots have the figures that each answer rests on, and no others."),
    throttled.map(({ name }) => aside(`${name} was throttled during some of these measurements.`)),
    sections,
  ];
}

// Tells a report's subjects apart: one model may have own, recorded and published answers.
import type { Report } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct } from "../format";
import { type Look, modelLook, otherLook } from "../plots/looks";

type Subject = Report["subjects"][0];

const isOwn = ({ method, recorded }: Subject) => method === "gpufarm" && !recorded;

/** The others' names say where their figures came from. Beside them, the user's own do too. */
export function withOwnLabelled(report: Report): Report {
  const mixed = report.subjects.filter((one) => !isOwn(one)).map(({ model }) => model);
  const own = report.subjects.filter((one) => isOwn(one) && mixed.includes(one.model));
  const label = (name: string) =>
    own.some((one) => one.name === name) ? `${name} (own results)` : name;
  return {
    ...report,
    subjects: report.subjects.map((one) => ({ ...one, name: label(one.name) })),
    questions: report.questions.map(({ answers, table, ...question }) => ({
      ...question,
      answers: answers.map((one) => ({ ...one, subject: label(one.subject) })),
      table: { ...table, subjects: table.subjects.map(label) },
    })),
  };
}

/** The first subject of a model has that model's look, and the others have looks of no model. */
export function looksOf({ subjects }: Report, catalogue: Catalogue): Map<string, Look> {
  const models = distinct([...catalogue.allGroups("model"), ...subjects.map(({ model }) => model)]);
  const others = subjects.filter(
    (one) => one !== subjects.find(({ model }) => model === one.model),
  );
  return new Map(
    subjects.map((one) => [
      one.name,
      others.includes(one) ? otherLook(others.indexOf(one)) : modelLook(models.indexOf(one.model)),
    ]),
  );
}

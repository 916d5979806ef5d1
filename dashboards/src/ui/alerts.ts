import type { Alert } from "../api/shapes";
import { moment, sentence } from "../format";
import { disclosure } from "./controls";
import { box, type Content, h } from "./dom";
import { aside, badge, withCode } from "./notices";
import { paged } from "./table";

const ALERTS_ON_A_PAGE = 5;

function urgency({ state, severity }: Alert): number {
  return state === "resolved"
    ? 0
    : 1 + 2 * Number(state === "open") + Number(severity === "critical");
}

function acknowledgement({ state, ack_by, ack_reason, ack_until }: Alert): Content {
  const until = ack_until ? ` until ${moment(ack_until)}` : "";
  return (
    state !== "open" && ack_by && h("p", {}, `Acknowledged by ${ack_by}${until}: ${ack_reason}`)
  );
}

function entry(alert: Alert, links: Content): Content {
  const { id, severity, state, summary, action, evidence, first_seen, resolved } = alert;
  const seen = resolved
    ? `${moment(first_seen)} to ${moment(resolved)}`
    : `since ${moment(first_seen)}`;
  const lines = () =>
    h(
      "ul",
      {},
      evidence.map((line) => h("li", {}, line)),
    );
  return h(
    "article",
    { className: "alert" },
    h(
      "p",
      {},
      resolved ? badge("resolved") : badge(severity === "warning" ? "warn" : severity, severity),
      state === "acked" && badge("acknowledged"),
      " ",
      summary,
    ),
    !resolved && h("p", {}, h("strong", {}, "Next: "), withCode(sentence(action))),
    acknowledgement(alert),
    evidence.length > 1 && disclosure(`The evidence for alert ${id}`, lines),
    box("heading", aside(`Alert ${id}, ${seen}`), links),
  );
}

/** The most urgent first, as `gpufarm alerts` lists them. */
export function alertList(alerts: Alert[], linksOf?: (alert: Alert) => Content): Content {
  return paged(
    "alerts-page",
    alerts.toSorted((a, b) => urgency(b) - urgency(a)),
    (page) => page.map((alert) => entry(alert, linksOf?.(alert))),
    ALERTS_ON_A_PAGE,
  );
}

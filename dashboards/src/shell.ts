// What surrounds every page, and what stands in for one that cannot be shown.
import { ApiError, signIn, signOut } from "./api/client";
import type { Caller } from "./api/shapes";
import { distinct } from "./format";
import { button, field, options } from "./ui/controls";
import { box, type Content, fill, h } from "./ui/dom";
import { card, command, emptyState, problem } from "./ui/notices";
import { redraw } from "./view";

const TABS = ["Overview", "Compare", "Report", "Explore", "History", "Fleet", "Jobs"];
const THEME_KEY = "gpufarm.theme";

function themePicker(): HTMLElement {
  const themes = [
    { value: "auto", label: "System theme" },
    { value: "light", label: "Light" },
    { value: "dark", label: "Dark" },
  ];
  const select = h(
    "select",
    { name: "theme", ariaLabel: "Theme" },
    options(themes, localStorage.getItem(THEME_KEY) ?? "auto"),
  );
  document.documentElement.dataset.theme = select.value;
  select.onchange = () => {
    localStorage.setItem(THEME_KEY, select.value);
    document.documentElement.dataset.theme = select.value;
  };
  return select;
}

export function header(tab: string | undefined, caller?: Caller): Content {
  const links = TABS.map((name) =>
    h("a", { href: `#/${name.toLowerCase()}`, ariaCurrent: name === tab ? "page" : null }, name),
  );
  return [
    box("brand", h("img", { src: "icon.svg", alt: "" }), "gpufarm"),
    h("nav", {}, links),
    box(
      "account",
      caller &&
        h("span", { className: "caller" }, distinct([caller.name, caller.role]).join(" · ")),
      themePicker(),
      caller && button("Sign out", () => signOut().then(redraw, redraw)),
    ),
  ];
}

function signInForm(reason: string): HTMLElement {
  const token = h("input", {
    type: "password",
    name: "token",
    required: true,
    autocomplete: "off",
  });
  const outcome = box("", reason && problem(reason));
  const form = h(
    "form",
    { className: "toolbar" },
    field("API token", token),
    h("button", { className: "primary" }, "Sign in"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    signIn(token.value.trim()).then(redraw, (error) => fill(outcome, problem(error)));
  };
  const advice = [
    "Open the link that ",
    command("gpufarm dashboard"),
    " prints, or paste a token. An admin makes one with ",
    command("gpufarm token create NAME --role viewer"),
    ".",
  ];
  return box("narrow", card("You are signed out", h("p", {}, advice), form, outcome));
}

export function failure(error: unknown): Content {
  if (!(error instanceof ApiError)) reportError(error);
  else if (error.signedOut) return signInForm(error.message);
  else if (error.serverDown)
    return [
      problem(error),
      emptyState(
        "The farm is down, or out of reach",
        "This page tries again every few seconds. On your own machine, ",
        command("gpufarm up --detach"),
        " starts it.",
      ),
    ];
  return problem(error);
}

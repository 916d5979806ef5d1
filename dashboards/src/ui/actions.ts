// Buttons that change something in the farm.
import { redraw } from "../view";
import { button } from "./controls";
import { box, type Content, fill, h } from "./dom";
import { problem } from "./notices";

/** The routes that act on tasks or devices reply with how many they changed. */
function changedNothing(reply: unknown): boolean {
  const { tasks, devices } = Object(reply);
  return tasks === 0 || devices === 0;
}

export function closeDialogs(): void {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** A button that asks first. `act` gives back the coordinator's reply. The dialog stays open to
 * show a refusal, or `ifNothing` if the reply says that nothing was changed. */
export function action(
  label: string,
  question: string,
  detail: Content,
  act: (form: FormData) => Promise<unknown>,
  ifNothing = "There was nothing left to do",
): HTMLButtonElement {
  const opener = button(label, () => {
    const outcome = box("");
    const confirm = h("button", { className: "primary" }, label);
    const back = button("Back", () => dialog.close());
    const form = h(
      "form",
      {},
      h("h2", {}, question),
      detail,
      outcome,
      box("actions", back, confirm),
    );
    const dialog: HTMLDialogElement = h(
      "dialog",
      { ariaLabel: question, onclose: () => dialog.remove() },
      form,
    );
    form.onsubmit = async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      try {
        if (changedNothing(await act(new FormData(form)))) {
          fill(outcome, problem(`Nothing has changed. ${ifNothing}`));
          back.focus();
        } else dialog.close();
        redraw();
      } catch (error) {
        fill(outcome, problem(error));
        confirm.disabled = false;
      }
    };
    document.body.append(dialog);
    dialog.showModal();
  });
  opener.title = question;
  return opener;
}

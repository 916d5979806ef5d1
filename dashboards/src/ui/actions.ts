// Buttons that change something in the farm.
import { redraw } from "../view";
import { button } from "./controls";
import { box, type Content, fill, h } from "./dom";
import { problem } from "./notices";

/** A button that asks first. A refusal is shown in the dialog, which then stays open. */
export function action(
  label: string,
  question: string,
  detail: Content,
  act: (form: FormData) => Promise<unknown>,
): HTMLButtonElement {
  const opener = button(label, () => {
    const outcome = box("");
    const confirm = h("button", { className: "primary" }, label);
    const form: HTMLFormElement = h(
      "form",
      {},
      h("h2", {}, question),
      detail,
      outcome,
      box(
        "actions",
        button("Back", () => dialog.close()),
        confirm,
      ),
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
        await act(new FormData(form));
        dialog.close();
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

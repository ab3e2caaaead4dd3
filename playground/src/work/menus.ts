// The dialogs for choosing a game, sharing one and adding a file.

import { agrees, dialog, notify } from "../dialogs";
import { button, byId, counted, fill, make, messageOf } from "../dom";
import { type Example, newPlay, readProject } from "../model";
import { checkName } from "./files";
import { fragmentOf } from "./link";
import { shelf, type Work } from "./store";
import { type Workshop, workOf } from "./workshop";

/** Some chat and mail programs cut a longer link. */
const LONG_LINK = 8_000;

export const tryOut = (example: Example): Work => ({
  project: readProject(example),
  play: newPlay(),
  isUnsaved: false,
});

/** Leaves a dialog for the browser's choice of files. */
function pick(from: HTMLDialogElement, purpose: "open" | "join"): void {
  from.close();
  byId("picker").dataset.purpose = purpose;
  byId("picker").click();
}

export function chooseGame(workshop: Workshop, examples: Example[]): void {
  const card = (title: string, about: string, work: () => Work) => {
    const click = () => {
      element.close();
      workshop.open(work());
    };
    return make(
      "button",
      { type: "button", class: "card", click },
      make("b", {}, title),
      make("span", {}, about),
    );
  };
  const own = make("section", { "aria-label": "Your games" });
  function list(): void {
    const items = shelf().map((game) => {
      const { title } = game.project;
      const time = new Date(game.time).toLocaleString([], {
        dateStyle: "medium",
        timeStyle: "short",
      });
      const remove = async () => {
        if (await agrees(`Delete ${title}?`, "This cannot be undone.", "Delete"))
          workshop.forget(game.id);
        list();
      };
      return make(
        "div",
        { class: "own" },
        card(title, time, () => workOf(game)),
        button("×", remove, { class: "quiet icon", "aria-label": `Delete ${title}` }),
      );
    });
    own.hidden = items.length === 0;
    fill(own, make("h3", {}, "Your games"), make("div", { class: "cards" }, ...items));
  }
  list();
  const cards = examples.map((it) => card(it.title, it.about, () => tryOut(it)));
  const element: HTMLDialogElement = dialog(
    "Games",
    own,
    make(
      "section",
      { "aria-label": "Examples" },
      make("h3", {}, "Examples"),
      make("div", { class: "cards" }, ...cards),
    ),
    make(
      "footer",
      {},
      button("Open rules or a saved page…", () => pick(element, "open")),
    ),
  );
  element.classList.add("wide");
}

export async function share(workshop: Workshop): Promise<void> {
  const status = make("p", { role: "status" });
  const link = make("input", {
    readonly: true,
    "aria-label": "Link",
    focus: () => link.select(),
  }) as HTMLInputElement;
  const copy = button(
    "Copy",
    async () => {
      link.select();
      try {
        await navigator.clipboard.writeText(link.value);
        fill(status, "Copied.");
      } catch {
        fill(status, "The browser did not allow that. Copy the selected text yourself.");
      }
    },
    { class: "primary" },
  );
  try {
    link.value = location.href.split("#")[0] + (await fragmentOf(workshop.work.project));
    if (link.value.length > LONG_LINK) {
      fill(
        status,
        `It has ${counted(link.value.length, "character")}, which some programs cut short.`,
      );
    }
  } catch (error) {
    copy.disabled = true;
    fill(status, `There is no link: ${messageOf(error)}.`);
  }
  dialog(
    "Share",
    make("h3", {}, "A link"),
    make("p", {}, "It holds the whole game, and opens in this playground. Nothing is uploaded."),
    make("div", { class: "row" }, link, copy),
    status,
    make("h3", {}, "A page"),
    make("p", {}, "One HTML file that a friend can play offline. Drop it here to edit it again."),
    button("Save as a page", () => workshop.savePage()),
  );
}

export function addFile(workshop: Workshop): void {
  const name = make("input", {
    "aria-label": "Name",
    placeholder: "cards.csv",
    required: true,
    autofocus: true,
    autocapitalize: "off",
  });
  const form = make("form", { class: "row" }, name, make("button", { class: "primary" }, "Create"));
  const status = make("p", { role: "status" });
  const element: HTMLDialogElement = dialog(
    "Add a file",
    make(
      "p",
      {},
      "Rules end in .dl, and tables in .csv, .tsv or .json. You can also drop files anywhere on the page.",
    ),
    form,
    status,
    button("Choose files…", () => pick(element, "join")),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const file = { name: name.value.trim(), text: "" };
    try {
      checkName(file.name);
      if (workshop.work.project.files.some((it) => it.name === file.name)) {
        throw new Error(`This game already has ${file.name}`);
      }
    } catch (error) {
      return fill(status, `${messageOf(error)}.`);
    }
    element.close();
    workshop.add([file]).catch((error) => notify(`Nothing was added: ${messageOf(error)}.`, "bad"));
  });
}

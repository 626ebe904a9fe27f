// The case's details and propositions, saved at every keystroke.

import { $, $$, setValue } from "./dom.js";
import { caseUrl, complain, save, state } from "./store.js";

const fields = $$("#details-form [name]");
let scale;

export function showDetails() {
  const { details } = state.view;
  for (const field of fields) setValue(field, details[field.name]);
  scale = details.verbal_scale;
  setValue(
    $("#verbal-scale"),
    Object.entries(scale)
      .map((band) => band.join(" = "))
      .join("\n"),
  );
}

function saveDetails(verbal_scale) {
  const texts = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  return save("PUT", caseUrl("details"), { ...texts, verbal_scale });
}

$("#details-form").oninput = () => saveDetails(scale);
$("#details-form").onsubmit = (event) => event.preventDefault();
$("#verbal-scale").onchange = async ({ target }) => {
  const lines = target.value.split("\n").filter((line) => line.trim());
  // 1,000 and 1.000 mean different numbers in different countries, so neither is taken.
  const bands = lines.map((line) => line.match(/^\s*(.+?)\s*=\s*(\d+(?:\.\d\d?)?)\s*$/));
  const wrong = lines[bands.indexOf(null)];
  if (wrong)
    return complain(
      new Error(
        `The scale was not saved. Write "${wrong}" like strong = 1000, with no thousands separator.`,
      ),
    );
  const typed = Object.fromEntries(bands.map(([, words, edge]) => [words, Number(edge)]));
  if (await saveDetails(typed)) scale = typed;
};

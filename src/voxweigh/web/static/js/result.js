// The result of a comparison, in the report's words.

import { request } from "./api.js";
import { $, bullets, fill, h, terms } from "./dom.js";
import { caseUrl, link, state } from "./store.js";
import { badge, capitalized, chosen, counted } from "./words.js";

let askedFor;

export async function showResult() {
  const { view, route } = state;
  const key = JSON.stringify([
    view.name,
    view.runs,
    view.method,
    view.details,
    view.recordings.map((each) => each.exhibit),
    route.item,
  ]);
  if (key === askedFor) return;
  askedFor = key;
  fill($("#result"), null, () => []); // Another case's result must not show meanwhile.
  const runs = await request("GET", caseUrl("runs"));
  const run = runs.find((each) => String(each.run) === route.item) ?? runs.at(-1);
  if (key === askedFor) fill($("#result"), key, () => (run ? page(run, runs) : nothingYet()));
}

const nothingYet = () =>
  h(
    "div.empty",
    {},
    h("h1", {}, "No result yet"),
    h(
      "p",
      {},
      "A result appears here once the recordings are assessed and ",
      h("a", { href: link("compare") }, "compared"),
      ".",
    ),
  );

function page(run, runs) {
  const { result, changed_since: changed } = run;
  const report = caseUrl("runs", run.run, "report.html");
  return [
    h(
      "div.row.title",
      {},
      h("div.grow", {}, h("h1", {}, `Comparison ${run.run}`), h("p.hint", {}, run.created)),
      h("a.button", { href: report, target: "_blank" }, "Open report"),
      h(
        "a.button.primary",
        { href: report, download: `${state.view.name} report ${run.run}.html` },
        "Download report",
      ),
    ),
    changed.length > 0 &&
      h(
        "p.notice",
        {},
        `The case now differs from this comparison in ${changed.join(", ")}. `,
        "This result and its report stay as they were.",
      ),
    outcome(run),
    card(
      "What was compared",
      h(
        "ul.list",
        {},
        [result.questioned, ...result.known].map((assessment, number) =>
          h(
            "li",
            {},
            h("span.role.hint", {}, number ? "Known" : "Questioned"),
            h("span.grow", {}, run.recordings[number]),
            h("span.hint", {}, chosen(assessment)),
            badge({ assessment }),
          ),
        ),
      ),
      h(
        "dl.facts",
        {},
        terms([
          ["Same speaker", run.propositions[0]],
          ["Different speakers", run.propositions[1]],
          ["System", result.system],
          ["Population", result.population],
        ]),
      ),
    ),
    result.validation && validation(run),
    runs.length > 1 && card("Every comparison in this case", h("ul.list", {}, runs.map(entry))),
    h(
      "p.hint",
      {},
      "Another laboratory can repeat it with voxweigh replay, from the folder ",
      h("code", {}, state.view.folder),
      ".",
    ),
  ];
}

function outcome({ result, ratio, sentence, bounds }) {
  const points = bullets([...result.reasons, ...(result.overrides ?? [])]);
  if (ratio === null) {
    return h(
      "div.card.outcome.caution",
      {},
      h("h2", {}, "Declined"),
      h("p.number", {}, "No likelihood ratio is given"),
      h(
        "p",
        {},
        "That supports neither proposition, and is not a finding that they are equally well supported.",
      ),
      points,
    );
  }
  return h(
    `div.card.outcome${result.verbal ? "" : ".caution"}`,
    {},
    h("h2", {}, capitalized(result.heading)),
    h("p.number", {}, `Likelihood ratio ${ratio}`),
    h("p", {}, sentence, result.verbal && [" In words, that is ", h("b", {}, result.verbal), "."]),
    !result.verbal &&
      h(
        "p.notice",
        {},
        "No population was given for this case, so the true strength may be much less. ",
        "The figure can guide an inquiry, and should not be offered as evidence. With no validation, there is no Tippett plot.",
      ),
    points,
    h(
      "p.hint",
      {},
      `log₁₀ LR = ${result.log10_lr.toFixed(2)}. The test data can support LRs from ${bounds.join(" to ")}. `,
      "An LR is not the probability that the speakers are the same, and it identifies nobody.",
    ),
  );
}

function validation({ run, result: { validation: found } }) {
  const ranged = (value, [low, high], decimals, unit = "") =>
    `${value.toFixed(decimals)}${unit} (95 % interval ${low.toFixed(decimals)} to ${high.toFixed(decimals)})`;
  return card(
    `Validation on ${counted(found.speakers, "speaker")}`,
    h(
      "dl.facts",
      {},
      terms([
        ["Cllr", `${ranged(found.cllr, found.cllr_interval, 3)}; 0 is perfect, and 1 is no use`],
        ["Equal error rate", ranged(found.eer_percent, found.eer_interval, 1, " %")],
        [
          "Misleading, same speaker",
          `${found.misleading_same_percent.toFixed(1)} % of ${counted(found.same_trials, "trial")}`,
        ],
        [
          "Misleading, different speakers",
          `${found.misleading_different_percent.toFixed(1)} % of ${counted(found.different_trials, "trial")}`,
        ],
      ]),
    ),
    h("img.plot", { src: caseUrl("runs", run, "tippett.png"), alt: "Tippett plot" }),
    h(
      "p.hint",
      {},
      "The further apart the curves, the better. Where one crosses the middle line, the LR pointed the wrong way.",
    ),
  );
}

function entry({ run, created, ratio, result }) {
  return h(
    "li",
    {},
    h("a", { href: link("result", run) }, `Comparison ${run}`),
    h(
      "span.grow.hint",
      {},
      `${created} · ${result.system} · ${result.validation ? result.population : "not validated"}`,
    ),
    ratio === null ? "Declined" : `LR ${ratio}`,
  );
}

const card = (title, ...children) => h("div.card", {}, h("h2", {}, title), children);

// The keyboard's way to the editor's actions. index.html lists the keys for the examiner.

const PLAIN = {
  " ": "playAll",
  r: "playRegion",
  s: "playSelection",
  u: "playUsable",
  l: "loop",
  arrowleft: "back",
  arrowright: "forward",
  home: "toStart",
  end: "toEnd",
  i: "startRegion",
  o: "endRegion",
  x: "cutOut",
  n: "nextRegion",
  p: "previousRegion",
  delete: "deleteRegion",
  backspace: "deleteRegion",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  0: "zoomToFit",
  "?": "showKeys",
};
const SHIFTED = {
  arrowleft: "nudgeBack",
  arrowright: "nudgeForward",
  i: "moveStart",
  o: "moveEnd",
};
const WITH_CONTROL = { z: "undo" };

export function listenForKeys(act, isEditing) {
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const takers = `input:not([type=checkbox], [type=file]), select, dialog${key === " " ? ", input, button, summary" : ""}`;
    if (!isEditing() || event.altKey || event.target.closest(takers)) return;
    const action =
      event.ctrlKey || event.metaKey
        ? WITH_CONTROL[key]
        : (event.shiftKey && SHIFTED[key]) || PLAIN[key];
    if (!action) return;
    event.preventDefault();
    act(action);
  });
}

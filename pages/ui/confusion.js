function add(parent, tag, text, properties = {}) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return Object.assign(element, properties);
}

export default function ({ data, parentElement, setStateValue }) {
  const focused = parentElement.activeElement?.id;
  parentElement.querySelector(".frame")?.remove();
  const frame = add(parentElement, "div", "", { className: "frame", tabIndex: 0 });
  const table = add(frame, "table", "", { ariaLabel: "Confusion matrix" });
  table.style.setProperty("--classes", data.classes.length);

  const top = table.insertRow();
  top.insertCell();
  add(top, "th", "Predicted", { colSpan: data.classes.length, className: "note" });
  const heads = table.insertRow();
  add(heads, "th", "True", { scope: "col", className: "note side" });
  data.classes.forEach((name) => add(heads, "th", name, { scope: "col" }));
  if (data.recall) {
    const title = "The share of this class that was found";
    add(heads, "th", "Recall", { scope: "col", className: "note", title });
  }

  data.classes.forEach((name, row) => {
    const line = table.insertRow();
    add(line, "th", name, { scope: "row", className: "side" });
    data.texts[row].forEach((text, column) => {
      const cell = add(line, "td", data.selectable ? "" : text, {
        className: row === column ? "cell right" : "cell wrong",
      });
      cell.style.setProperty("--shade", `${6 + 50 * data.shades[row][column]}%`);
      if (!data.selectable) return;
      const chosen = data.chosen?.[0] === row && data.chosen?.[1] === column;
      add(cell, "button", text, {
        id: `cell-${row}-${column}`,
        ariaLabel: `${text}: ${name}, predicted ${data.classes[column]}`,
        ariaPressed: String(chosen),
        onclick: () => setStateValue("cell", chosen ? null : [row, column]),
      });
    });
    if (data.recall) add(line, "td", data.recall[row]);
  });

  if (data.precision) {
    const line = table.insertRow();
    const title = "The share of these predictions that was right";
    add(line, "th", "Precision", { scope: "row", className: "note side", title });
    data.precision.forEach((text) => add(line, "td", text));
  }
  if (focused) parentElement.getElementById(focused)?.focus();
}

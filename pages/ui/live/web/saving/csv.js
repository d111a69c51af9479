// Writing CSV that is safe to open in a spreadsheet, by the rules of core/csv_output.py.

const FORMULA = /^(\s*[=+\-@]|[\t\r])/
const HARMLESS = /^[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?$/
const WRITTEN_NUMBER = /^[−-]?((\d{1,3}(,\d{3})*|\d+)(\.\d+)?|\.\d+)(e[+−-]?\d+)?%?$/

export function csvOf(rows) {
  const lines = rows.map(cells => `${cells.map(cellText).join(",")}\r\n`)
  return new Blob(["\ufeff", ...lines], { type: "text/csv" }) // The mark tells Excel it is UTF-8.
}

function cellText(cell) {
  // A sixteenth digit is noise, as in 0.30000000000000004.
  if (Number.isFinite(cell)) return String(Number(cell.toPrecision(15)))
  if (typeof cell !== "string") return ""
  const text = FORMULA.test(cell) && !HARMLESS.test(cell) ? `'${cell}` : cell
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

// A spreadsheet would take "−1,200" for text. Anything but a number stays as it is.
export function plainNumber(text) {
  return WRITTEN_NUMBER.test(text) ? text.replaceAll("−", "-").replaceAll(",", "") : text
}

// A frame's arrays have single precision, so further digits would be noise.
export function single(value) {
  return Number(value.toPrecision(7))
}

// Each series has a `name`, lists `x` and `y`, and perhaps lists of `values` and `labels`.
// Series with the same x get a column each. Otherwise there is a row for each point.
export function seriesTable(series, xName, yName) {
  const extras = ["values", "labels"].filter(key => series.some(each => each[key]?.length))
  const [first] = series
  if (first && !extras.length && series.every(({ x }) => String(x) === String(first.x))) {
    const names = series.map(({ name }) => (name === yName ? name : `${yName} (${name})`))
    return [[xName, ...names], ...first.x.map((x, at) => [x, ...series.map(({ y }) => y[at])])]
  }
  const head = [
    "Series",
    xName,
    yName,
    ...extras.map(key => (key === "values" ? "Value" : "Label")),
  ]
  const rowsOf = each =>
    each.x.map((x, at) => [each.name, x, each.y[at], ...extras.map(key => each[key]?.[at])])
  return [head, ...series.flatMap(rowsOf)]
}

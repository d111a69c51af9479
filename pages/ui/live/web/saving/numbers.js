// The numbers that a plot or a diagram draws, as rows for a CSV.

import { unitName } from "../pictures/editors.js"
import { seriesTable, single } from "./csv.js"

// Layers with neither a `series` nor a `name` are only guides, unless there are no others.
export function plotNumbers({ title, x, y, layers, columns }) {
  if (columns) return columnsTable(columns)
  const drawn = layers
    .flatMap(layer => layer.layers ?? [layer])
    .filter(layer => (layer.points ?? layer.values).length)
  const named = drawn.filter(layer => layer.series || layer.name)
  const series = (named.length ? named : drawn).map((layer, index) => ({
    name: layer.series || layer.name || `${layer.draw} ${index + 1}`,
    ...(layer.draw === "field" ? fieldPoints(layer, x, y) : layerPoints(layer)),
  }))
  return seriesTable(series, x.label || "x", y.label || title)
}

// Pairs of a name and its values, which may differ in length.
export function columnsTable(columns) {
  const cell = (values, at) =>
    values instanceof Float32Array && at < values.length ? single(values[at]) : values[at]
  const length = Math.max(...columns.map(([, values]) => values.length))
  const rows = Array.from({ length }, (_, at) => columns.map(([, values]) => cell(values, at)))
  return [columns.map(([name]) => name), ...rows]
}

function layerPoints({ points, labels }) {
  const every = start => Array.from(points, single).filter((_, at) => at % 2 === start)
  return { x: every(0), y: every(1), labels }
}

// Without `numbers`, a field gives its shades, spread evenly over its `range`.
function fieldPoints({ values, numbers, range: [least, most] = [-1, 1] }, x, y) {
  const side = Math.sqrt(values.length)
  const along = ({ low, high }, step) => single(low + ((high - low) * step) / (side - 1))
  const shade = value => Number((least + ((most - least) * (value + 127)) / 254).toFixed(2))
  return {
    x: Array.from(values, (_, at) => along(x, at % side)),
    y: Array.from(values, (_, at) => along(y, Math.floor(at / side))),
    values: numbers ? Array.from(numbers, single) : Array.from(values, shade),
  }
}

export function diagramNumbers({ layers }) {
  const name = (layer, unit) =>
    layers[layer].labels?.[unit] ?? unitName(layers, layer, unit) ?? `input ${unit + 1}`
  const rows = layers.slice(1).flatMap(({ thetas }, before) => {
    const width = 1 + layers[before].units
    return Array.from(thetas, (theta, at) => {
      const from = at % width ? name(before, (at % width) - 1) : "bias"
      return [before + 1, from, name(before + 1, Math.floor(at / width)), single(theta)]
    })
  })
  return [["Layer", "From", "To", "Weight"], ...rows]
}

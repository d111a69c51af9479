// Small pictures, as `tiles_of` in labs/panels/pictures.py describes them.

// Each scale gives the colours of evenly spaced values, from its lowest to 1.
const SCALES = {
  grey: { low: 0, stops: ["#000000", "#ffffff"] },
  glow: { low: 0, stops: ["#0b1626", "#0072B2", "#56B4E9", "#D9F1FF"] },
  signed: { low: -1, stops: ["#FFD27A", "#B87A00", "#0b1626", "#0072B2", "#9AD6F7"] },
}
const tables = {}

// Red, green and blue for each signed byte.
function tableOf(scale) {
  const { low, stops } = SCALES[scale]
  const channel = (stop, at) => parseInt(stops[stop].slice(1 + 2 * at, 3 + 2 * at), 16)
  tables[scale] ??= Array.from({ length: 255 }, (_, index) => {
    const place = (Math.max(0, (index - 127) / 127 - low) / (1 - low)) * (stops.length - 1)
    const stop = Math.min(stops.length - 2, Math.floor(place))
    const share = place - stop
    return [0, 1, 2].map(at => (1 - share) * channel(stop, at) + share * channel(stop + 1, at))
  })
  return tables[scale]
}

export function colourOf(byte, scale) {
  return tableOf(scale)[byte + 127]
}

// All the tiles on one canvas, each below the last. A new canvas is slow, so pass the last sheet.
export function sheetOf({ shape: [count, channels, rows, columns], values, scale = "grey" }, last) {
  const [image, area, table] = [
    new ImageData(columns, count * rows),
    rows * columns,
    tableOf(scale),
  ]
  const { data } = image
  for (let pixel = 0; pixel < count * area; pixel++) {
    const first = Math.floor(pixel / area) * channels * area + (pixel % area)
    for (let at = 0; at < 3; at++) {
      data[4 * pixel + at] =
        channels === 3 ? 2 * values[first + at * area] : table[values[first] + 127][at]
    }
    data[4 * pixel + 3] = 255
  }
  const fits = last?.canvas.width === image.width && last.canvas.height === image.height
  const canvas = fits ? last.canvas : new OffscreenCanvas(image.width, image.height)
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0)
  return { canvas, rows, columns }
}

export function paintTile(pen, { canvas, rows, columns }, index, { x, y, width, height }) {
  pen.imageSmoothingEnabled = false
  pen.drawImage(canvas, 0, index * rows, columns, rows, x, y, width, height)
}

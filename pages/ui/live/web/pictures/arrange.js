// Where the tiles of a network's stages go. Sizes are in pixels, unless they are multiplied by rem.

const SIZES = { picture: 1.7, convolution: 1, pooling: 0.62, dense: 0.3, weights: 1 } // Relative.
const GAP = 3
const NARROW = 5 // In rem. With less for each stage, they are stacked.

// Each block has `tiles` and a `heading`. `height` is what the blocks need when they are stacked.
export function arrange(stages, width, height, rem) {
  if (stages.at(-1).shares && width < NARROW * stages.length * rem)
    return stacked(stages, width, rem)
  const [top, least] = [2.4 * rem, 1.1 * rem]
  let grids
  for (let size = 7 * rem; size > 4; size--) {
    grids = gridsAt(stages, size, height - top - GAP, rem)
    if (sum(grids.map(grid => grid.room)) + least * (stages.length - 1) <= width) break
  }
  const spare = width - sum(grids.map(grid => grid.room))
  const gap = Math.min(6 * rem, spare / Math.max(1, stages.length - 1))
  let x = (spare - gap * (stages.length - 1)) / 2 - gap
  const blocks = grids.map((grid, at) => {
    const left = x + gap
    x = left + grid.room
    const corner = [(left + x - grid.wide) / 2, (top + height - grid.tall) / 2]
    return {
      tiles: tilesOf(grid, ...corner),
      heading: [(left + x) / 2, 0.6 * rem, "center"],
      arrow: at > 0 && [left - gap / 2, (top + height) / 2],
    }
  })
  return { blocks, height: 0 }
}

function gridsAt(stages, size, height, rem) {
  let columns = 1
  return stages.map(({ role, title, shape: [count, , rows] }) => {
    if (role === "output") {
      const tall = Math.min(2.2 * rem, (height + GAP) / count - Math.min(GAP, 30 / count))
      return gridOf(count, 1, 7.5 * rem, tall, 0, Math.min(GAP, 30 / count))
    }
    // Small maps need less room, and a pooled map stays in the place of the one that it came from.
    const small = role === "pooling" ? rows < 8 : role === "convolution" && rows < 16
    const side = Math.max(3, Math.floor(size * SIZES[role] * (small ? 0.72 : 1)))
    const gap = role === "weights" && count <= 32 ? 2 * GAP : GAP
    const fitting = Math.max(1, Math.floor((height + gap) / (side + gap)))
    if (role !== "pooling") columns = Math.ceil(count / fitting)
    if (count % columns && count % (columns + 1) === 0) columns++ // No ragged last row.
    return gridOf(count, columns, side, side, 0.42 * rem * title.length, gap)
  })
}

// The answers come first, so that they are in view along with the pad.
function stacked(stages, width, rem) {
  const blocks = []
  let y = 0
  for (const at of [stages.length - 1, ...stages.slice(0, -1).keys()]) {
    const { role, shape, names } = stages[at]
    const upright = names?.length <= 10 && names.every(name => name.length <= 2)
    const columns = { picture: 4, dense: 22, output: upright ? 10 : 2 }[role] ?? 8
    const side = (width - GAP * (columns + 1)) / columns
    const tall = names ? (upright ? 4.2 : 1.7) * rem : side
    const grid = gridOf(shape[0], columns, side, tall)
    blocks[at] = { tiles: tilesOf(grid, GAP, y + 1.5 * rem), heading: [GAP, y + 0.7 * rem, "left"] }
    y += grid.tall + 2 * rem
  }
  return { blocks, height: y }
}

function gridOf(count, columns, width, height, leastRoom = 0, gap = GAP) {
  const [wide, tall] = [columns * (width + gap), Math.ceil(count / columns) * (height + gap)]
  return { count, columns, width, height, gap, wide, tall, room: Math.max(wide, leastRoom) }
}

function tilesOf({ count, columns, width, height, gap }, left, top) {
  return Array.from({ length: count }, (_, index) => ({
    x: Math.round(left + (index % columns) * (width + gap)),
    y: Math.round(top + Math.floor(index / columns) * (height + gap)),
    width,
    height,
  }))
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0)
}

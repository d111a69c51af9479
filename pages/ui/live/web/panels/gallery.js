// Small pictures, each with a few words. If it is selectable, a picture sends "pick" with its id.

import { children, make, setText, setTexts } from "../dom.js"

export class Gallery {
  constructor(board) {
    this.board = board
    this.element = Object.assign(make("div", null, "gallery"), { role: "group" })
  }

  update({ label, tiles, size, fills, selectable, picked }) {
    this.element.ariaLabel = label
    this.element.style.setProperty("--size", `${size}rem`)
    this.element.classList.toggle("fills", Boolean(fills))
    const makeTile = () => {
      const tile = make(selectable ? "button" : "div", this.element, "tile")
      make("img", tile).draggable = false
      make("span", tile)
    }
    children(this.element, tiles.length, makeTile).forEach((tile, index) => {
      const [{ id, source, about, lines }, [image, words]] = [tiles[index], tile.children]
      if (image.src !== source) image.src = source
      image.alt = tile.title = about
      setTexts(words, "span", lines)
      if (!selectable) return
      tile.ariaPressed = id === picked
      tile.onclick = () => this.board.command("pick", id)
    })
  }
}

// A bar for each class's probability.
export class Shares {
  element = make("div", null, "shares")

  update({ names, shares, texts, lit }) {
    const makeRow = () => {
      const row = make("div", this.element)
      for (const tag of ["span", "i", "span"]) make(tag, row)
    }
    children(this.element, names.length, makeRow).forEach((row, index) => {
      const [name, bar, text] = row.children
      row.classList.toggle("lit", index === lit)
      bar.style.setProperty("--share", `${100 * shares[index]}%`)
      setText(name, names[index])
      setText(text, texts[index])
    })
  }
}

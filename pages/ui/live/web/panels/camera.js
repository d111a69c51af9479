// The camera. Holding its button records a take, which is sent as "take" with a list of JPEG
// frames in base 64. A camera that `watches` has no such button, and sends single frames as "look".

import { make, makeButton, setText } from "../dom.js"

const LINGER_SECONDS = 1.5 // Time to move to another class without asking for the camera again.
const INSECURE =
  "Browsers allow the camera only on an https address or on localhost, and this page came by " +
  "plain http. Choose Upload instead: on a phone it can take a photo. The person who runs " +
  "Theta Lab can also put it behind https."
const PROBLEMS = {
  NotAllowedError: "The camera is blocked for this page. Allow it in the browser's site settings.",
  NotFoundError: "This device has no camera. Choose Upload or Draw instead.",
  NotReadableError: "The camera did not start. Another program may be using it.",
}

// There is one stream, which runs only while a camera is on the page.
const lens = {
  id: null, // Of the camera that was tried last.
  users: new Set(),

  open(user) {
    this.users.add(user)
    this.timer ??= setInterval(() => this.closeIfUnused(), 1000 * LINGER_SECONDS)
    const video = this.id ? { deviceId: { exact: this.id } } : { facingMode: "user" }
    this.stream ??= navigator.mediaDevices.getUserMedia({ video })
    return this.stream
  },

  close() {
    const stop = stream => stream.getTracks().map(track => track.stop())
    const closed = this.stream?.then(stop, () => {})
    this.stream = null
    return closed
  },

  closeIfUnused() {
    for (const user of this.users) if (!user.element.isConnected) this.users.delete(user)
    if (this.users.size) return
    this.close()
    this.timer = clearInterval(this.timer)
  },
}

export class Camera {
  frames = null // Those of the take being recorded.

  constructor(board) {
    this.board = board
    this.element = make("div", null, "camera")
    this.video = make("video", this.element)
    Object.assign(this.video, { muted: true, autoplay: true, playsInline: true })
    this.video.ariaLabel = "What the camera sees"
    this.notice = Object.assign(make("p", this.element, "notice warning"), { role: "status" })
    const bar = make("div", this.element, "bar")
    this.hold = makeButton(bar, "", "", null, "button primary hold")
    this.turn = makeButton(bar, "Other camera", "", () => this.restart(true), "button")
    this.retry = makeButton(bar, "Try again", "", () => this.restart(false), "button")
    this.turn.hidden = true
    this.watchButton()
    this.start()
  }

  watchButton() {
    const { hold } = this
    hold.onpointerdown = event => {
      if (event.button) return
      hold.setPointerCapture(event.pointerId)
      this.beginTake()
    }
    hold.onkeydown = event => {
      if (event.key !== " " && event.key !== "Enter") return
      event.preventDefault()
      if (!event.repeat) this.beginTake()
    }
    hold.onclick = ({ detail }) => {
      if (detail) return
      this.beginTake() // A screen reader's press, which has no duration.
      this.endTake()
    }
    hold.onkeyup = event => {
      event.preventDefault()
      this.endTake()
    }
    hold.onpointerup = hold.onpointercancel = hold.onblur = () => this.endTake()
    hold.oncontextmenu = event => event.preventDefault() // A long press would open it.
  }

  async start() {
    this.setState("Waiting for the camera. Allow it if the browser asks.")
    if (!isSecureContext) return this.setState(INSECURE)
    try {
      const stream = await lens.open(this)
      const [track] = stream.getVideoTracks()
      const { deviceId, facingMode } = track.getSettings()
      lens.id = deviceId
      track.onended = () => this.setState("The camera has stopped.", true)
      // People expect a mirror when they face it. The frames themselves are never mirrored.
      this.video.classList.toggle("mirror", facingMode !== "environment")
      this.video.onloadeddata = () => this.setState("")
      this.video.srcObject = stream
      const devices = await navigator.mediaDevices.enumerateDevices()
      this.ids = devices.filter(({ kind }) => kind === "videoinput").map(each => each.deviceId)
      this.turn.hidden = this.ids.length < 2
    } catch (error) {
      this.setState(PROBLEMS[error.name] ?? `The camera did not start (${error.name}).`, true)
    }
  }

  async restart(turn) {
    // By id, since a computer's cameras do not say which way they face.
    lens.id = turn ? this.ids[(this.ids.indexOf(lens.id) + 1) % this.ids.length] : null
    await lens.close()
    this.start()
  }

  setState(problem, mayRetry = false) {
    this.endTake()
    this.ready = !problem
    setText(this.notice, problem)
    this.notice.hidden = this.ready
    this.retry.hidden = !mayRetry
    this.video.classList.toggle("waiting", !this.ready)
    this.refresh()
  }

  update(panel) {
    this.panel = panel
    // The page sends its last request again with every later one, so a take must not be the last.
    if (this.sent && !this.board.behind) {
      this.sent = false
      this.board.command("rest")
    }
    if (panel.watches) this.looking ??= setInterval(() => this.look(), 1000 * panel.seconds)
    this.refresh()
  }

  refresh() {
    this.hold.hidden = !this.ready || this.panel.watches
    this.hold.classList.toggle("recording", Boolean(this.frames))
    setText(this.hold, this.frames ? `Recording: ${this.frames.length}` : "Hold to record")
  }

  look() {
    if (!this.element.isConnected) return clearInterval(this.looking)
    if (!this.ready || document.hidden || this.board.behind) return
    this.board.behind = true // One frame at a time, however slow the answer is.
    this.board.command("look", [this.grab()])
  }

  beginTake() {
    if (this.frames) return
    const add = () => {
      this.frames.push(this.grab())
      if (this.frames.length >= this.panel.most) this.endTake()
      this.refresh()
    }
    this.frames = []
    this.recorder = setInterval(add, 1000 * this.panel.seconds)
    add()
  }

  endTake() {
    if (!this.frames) return
    clearInterval(this.recorder)
    this.board.command("take", this.frames)
    Object.assign(this, { frames: null, sent: true })
    this.refresh()
  }

  // The middle square, which is what the preview shows.
  grab() {
    const [{ videoWidth: width, videoHeight: height }, { side }] = [this.video, this.panel]
    const canvas = Object.assign(make("canvas"), { width: side, height: side })
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" })
    const least = Math.min(width, height)
    const square = [(width - least) / 2, (height - least) / 2, least, least]
    context.drawImage(this.video, ...square, 0, 0, side, side)
    return canvas.toDataURL("image/jpeg", 0.85).split(",")[1]
  }
}

// Tells the server which tab this is, so that it gets its work back. See keeping.py.
//
// The key is in sessionStorage, which belongs to one tab and is in no link or cookie.

// Where a page has two frames of the dashboard, they share that storage.
const frame = Array.from({ length: parent.length }, (_, place) => parent[place])
  .filter(other => attempt(() => other.location.origin) === location.origin)
  .indexOf(window)
const NAME = `thetalab-work:${frame}`

export default function ({ data, setStateValue }) {
  window.thetalabTab ??= open(data) // Streamlit may load this module again.
  const tab = window.thetalabTab
  tab.report = () => setStateValue("tab", { ...tab.told, time: Date.now() })
  if (data.key !== tab.told.key) return tab.report()
  const lost = tab.kept.own && tab.kept.serial !== data.serial
  tab.keep({ serial: data.serial, own: data.own })
  if (lost) {
    tab.told.lost = data.serial
    if (!tab.told.copyOf) tab.keep({ lost: data.serial }) // The notice outlasts a reload.
    tab.report()
  }
}

function open({ connection, newKey, cookie }) {
  const stored = attempt(() => JSON.parse(sessionStorage[NAME])) ?? {}
  // A reload closes the page first. If it is still open, this tab may be a duplicate.
  const key = stored.key && !stored.open ? stored.key : newKey
  const tab = {
    kept: stored,
    told: { key, copyOf: stored.open ? stored.key : "", lost: stored.lost },
    keep(changes) {
      Object.assign(tab.kept, changes)
      attempt(() => sessionStorage.setItem(NAME, JSON.stringify(tab.kept)))
    },
  }
  tab.keep({ key, open: true })
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore would need HTTPS.
  attempt(() => (document.cookie = `${cookie}=1; path=/; SameSite=Lax`))
  addEventListener("pagehide", () => tab.keep({ open: false }))
  addEventListener("pageshow", () => tab.keep({ open: true }))
  // Streamlit reconnects without running the page, which may by then show work that is gone.
  new MutationObserver(([{ target }]) => {
    if (target.getAttribute(connection.attribute) === connection.connected) tab.report()
  }).observe(document.body, { subtree: true, attributeFilter: [connection.attribute] })
  return tab
}

// A browser may deny storage, as some do in a frame. The key then lasts until a reload.
function attempt(action) {
  try {
    return action()
  } catch {
    return null
  }
}

// Where the user is, kept in the address so that Back and reloading return there.

function read() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view, ...Object.fromEntries(new URLSearchParams(query)) };
}

function hashFor(changes) {
  const { view, ...values } = { ...read(), ...changes };
  const query = String(new URLSearchParams(Object.entries(values).filter(([, v]) => v || v === 0)));
  return `#${view}${query && "?"}${query}`;
}

export const place = {
  read,
  /** Note changes to the place without a step in the history. An empty value is forgotten. */
  note: (changes) => history.replaceState(null, "", hashFor(changes)),
  go: (changes) => (location.hash = hashFor(changes)),
};

export const rounded = (seconds) => Number(seconds.toFixed(3));

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) link.hash = hashFor({ view: link.hash.slice(1).split("?")[0] });
});

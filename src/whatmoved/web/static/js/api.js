// Talking to the server. A failure becomes an Error whose message is fit to show.

/** Seconds after which a server that should answer at once counts as gone. */
export const PATIENCE = 5;

const headers = { "Content-Type": "application/json" };

/** Tie this page to one run of the server. Another on the same port starts the page afresh. */
export const belongTo = (id) => (headers["Whatmoved-Run"] = id);

export async function request(path, { method = "GET", body, signal, timeout } = {}) {
  const signals = [signal, timeout && AbortSignal.timeout(timeout * 1000)].filter(Boolean);
  const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.any(signals) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    signal?.throwIfAborted();
    throw new Error("whatmoved is not answering. Check that it is still running in its terminal.");
  });
  if (response.status === 410) location.replace("./");
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const ask = async (path, options) => (await request(path, options)).json();

/** Each line of a JSON Lines answer, as it arrives. */
export async function* askLines(path, options) {
  const { body } = await request(path, options);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Error(line.error);
      yield line;
    }
  }
}

export async function decodeImage(url) {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}

export async function askImage(path, options) {
  const url = URL.createObjectURL(await (await request(path, options)).blob());
  return decodeImage(url).finally(() => URL.revokeObjectURL(url));
}

/** Have the server make a file, so that any failure is told here, and then fetch it. */
export async function download(path, body = {}) {
  const { url, problems = [] } = await ask(path, { method: "POST", body });
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  if (problems.length) throw new Error(`The download is not whole. ${problems.join(" ")}`);
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/** Work of which only the newest matters: `begin` aborts the one before, and gives a signal. */
export class Newest {
  #controller;

  begin() {
    this.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  abort() {
    this.#controller?.abort();
  }
}

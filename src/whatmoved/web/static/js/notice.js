// The one place where errors appear. Any that nobody catches ends up here.
import { $ } from "./controls.js";

let topic;

export function complain(error) {
  if (error?.name === "AbortError") return;
  topic = error?.topic;
  $("notice").firstElementChild.textContent = error?.message ?? String(error);
  $("notice").hidden = false;
}

/** After a success. Word of a refused edit stays until an edit succeeds, whatever else does. */
export function clearNotice(succeeded) {
  if (!topic || topic === succeeded) $("notice").hidden = true;
}

$("notice").querySelector("button").addEventListener("click", () => clearNotice(topic));
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("error", (event) => event.error && complain(event.error));

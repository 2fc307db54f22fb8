// The one place where errors appear. Any that nobody catches ends up here.
import { $ } from "./dom.js";

export function complain(error) {
  if (error?.name === "AbortError") return;
  $("notice").firstElementChild.textContent = error?.message ?? String(error);
  $("notice").hidden = false;
}

export function clearNotice() {
  $("notice").hidden = true;
}

$("notice").querySelector("button").addEventListener("click", clearNotice);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("error", (event) => event.error && complain(event.error));
